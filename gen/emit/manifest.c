#include "manifest.h"

#include "embed.h"
#include "files.h"
#include "flags.h"
#include "model/file_options.h"
#include "text/code.h"

#include <stdlib.h>
#include <string.h>

enum {
    OLDEST_ARCHITECTURE = 70,
    DEFAULT_ARCHITECTURE = 75, // the oldest that CUDA 13 compiles for
};

// clang-format off
static const char *const rules[][2] = {
    {"oldest-cuda", "12.1"},

    // From that version, a __global__ template's instances are by default local to their file.
    {"linking-cuda", "12.8"},
    {"linking", "-static-global-template-stub=false"},

    // The table only passes arguments on, and is compiled again at every edit.
    {"c",    "-fvisibility=hidden -O0 -U_FORTIFY_SOURCE"},

    // Signed overflow wraps. Nothing reads errno or floating-point flags, so loops may vectorise.
    {"cpp",  "-fvisibility=hidden -fwrapv -fno-math-errno -fno-trapping-math -Wno-unknown-pragmas"},
    // Or a result would depend on whether its element fell to a vector loop or to a scalar one.
    {"cpp",  "-ffp-contract=off"},
    // Or a short loop may take half as long again, by where it happens to lie.
    {"cpp",  "-falign-loops=32"},

    // For the CPU that builds, and no other.
    {"native", "-march=native -DOPGEN_ONE_INSTRUCTION_SET"},

    // For the likes of std::numeric_limits.
    {"cuda", "--expt-relaxed-constexpr"},
    // The passes for the host and for each architecture run side by side.
    {"cuda", "--threads=2"},
    // A quarter of the bytes. -compress-mode=size would save more, but adds a tenth to the time.
    {"cuda", "-Xfatbin=-compress-all"},
    // The host's part only fills in a launch, and would take a quarter of the time at -O3.
    {"cuda", "-Xcompiler=-fvisibility=hidden,-Wno-unknown-pragmas,-O1"},
};
// clang-format on

static void print_each(const char *key, Strings values) {
    FOR_EACH (value, values)
        printf("%s %s\n", key, *value);
}

static int architecture_in(const char *text, size_t length, int oldest) {
    if (length == 0 || length > 4 || strspn(text, "0123456789") != length)
        fail("a GPU architecture is a number such as 90, and not '%.*s'", (int)length, text);
    int number = (int)strtol(text, NULL, 10);
    if (number < oldest)
        fail("opgen needs sm_%d or later, and not sm_%d", oldest, number);
    return number;
}

// Machine code for each, and PTX for the newest, from which a driver serves later GPUs.
static void print_architectures(const char *numbers, int oldest) {
    int newest = 0;
    for (const char *at = numbers, *end; at; at = *end ? end + 1 : NULL) {
        end = at + strcspn(at, ",");
        int number = architecture_in(at, end - at, oldest);
        printf("architecture %d\n", number);
        printf("gencode %s\n", gencode(format("%d", number), false));
        newest = number > newest ? number : newest;
    }
    printf("gencode %s\n", gencode(format("%d", newest), true));
}

static void print_unit(const Unit *unit) {
    printf("%s %s\n",
           unit->is_called         ? "called"
           : unit->operators.count ? "shared-instances"
                                   : "instances",
           unit->name);
    bool has_kernels = unit->is_called;
    FOR_EACH (entry, unit->entries)
        has_kernels |= mentions((*entry)->body, "__global__");
    if (has_kernels)
        printf("file-linking %s\n", unit->name);
    if (has_clause(unit->entries.items[0], CLAUSE_ARCH))
        printf("file-architectures %s\n", unit->name);
    print_each(format("file-option %s", unit->name), options_of(unit));
}

void print_manifest(const Library *library, const char *architectures) {
    // Instances are the user's own code, for any GPU.
    int oldest = library->list_path && library->operators.count == 0 ? 0 : OLDEST_ARCHITECTURE;
    print_architectures(*architectures ? architectures : format("%d", DEFAULT_ARCHITECTURE),
                        oldest);
    printf("oldest-architecture %d\n", oldest);
    for (int at = 0; at < COUNT_OF(rules); at++)
        print_each(rules[at][0], split_words(rules[at][1]));
    if (!library->list_path)
        return;
    print_each("flag", compiler_flags(library));
    Strings headers = header_files(library), inputs = library->inputs;
    FOR_EACH (header, headers)
        if (program_name(library) &&
            (library->is_on_demand || !library->is_lazy)) // it is then part of a generated file
            push_if_new(&inputs, *header);
    print_each("input", inputs);
    print_each("header", headers);
    print_each("output", output_names(library));
    FOR_EACH (unit, library->units)
        if (library->has_cuda && (*unit)->entries.count > 0)
            print_unit(*unit);
}
