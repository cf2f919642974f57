#include "options.h"

#include "base/home.h"
#include "base/path.h"
#include "model/names.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: opgen [options] FILE\n"
    "Writes CUDA and CPU sources, headers and a dispatch table for the operators in FILE.\n"
    "\n"
    "  -o DIR              where to write (default: the current folder)\n"
    "  --prefix NAME       starts every generated name (default: ops)\n"
    "  -D NAME[=VALUE]     defines a macro for the list\n"
    "  -I DIR              looks there for the files that the list names\n"
    "  --only 'NAME: CONDITION'  keeps only those combinations of that entry\n"
    "  --objects FILE...   the callers' objects and archives, for as_called(...)\n"
    "  --standalone        writes instances alone, in files that need no opgen and can be checked "
    "in\n"
    "  --no-cuda           leaves out the GPU kernels\n"
    "  --on-demand         writes the GPU kernels as text, for NVRTC to compile at their first "
    "use\n"
    "  --lazy              writes sources that are compiled a type at a time, for opgen.build\n"
    "  --check             reports errors and writes nothing\n"
    "  --verify            writes nothing, and fails if the files in DIR are stale\n"
    "  --audit FILE...     prints the instances in those objects, and fails if one is missing\n"
    "  --list              prints the operators, one name a line\n"
    "  --manifest          prints the files, and how to compile them; with no FILE, only how.\n"
    "                      With -o it also writes them\n"
    "  --gpu-arch N,...    the architectures for --manifest\n"
    "  --inputs            prints only the files that the list is read from\n"
    "  --outputs           prints only the names of the files that would be written\n"
    "  --cflags            prints only the -I and -D options to compile those files with\n"
    "  --compile-commands  prints a compile_commands.json for editors\n"
    "  --cmake-dir         prints the folder of the package for CMake\n"
    "  --help, --version\n"
    "\n"
    "OPGEN_CC, OPGEN_M4 and OPGEN_NVCC name the C compiler, GNU m4 and, for --audit, nvcc.\n";

static const struct option long_options[] = {
    {"prefix", required_argument, NULL, 'p'},
    {"no-cuda", no_argument, NULL, 'n'},
    {"on-demand", no_argument, NULL, 'd'},
    {"lazy", no_argument, NULL, 'l'},
    {"standalone", no_argument, NULL, 's'},
    {"only", required_argument, NULL, 'y'},
    {"objects", no_argument, NULL, 'b'},
    {"cmake-dir", no_argument, NULL, 'c'},
    {"gpu-arch", required_argument, NULL, 'a'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},
    {"check", no_argument, NULL, ACTION_CHECK},
    {"list", no_argument, NULL, ACTION_LIST},
    {"verify", no_argument, NULL, ACTION_VERIFY},
    {"audit", no_argument, NULL, ACTION_AUDIT},
    {"inputs", no_argument, NULL, ACTION_INPUTS},
    {"outputs", no_argument, NULL, ACTION_OUTPUTS},
    {"cflags", no_argument, NULL, ACTION_CFLAGS},
    {"manifest", no_argument, NULL, ACTION_MANIFEST},
    {"compile-commands", no_argument, NULL, ACTION_COMPILE_COMMANDS},
    {0},
};

static _Noreturn void misuse(const char *cause) {
    if (cause)
        fprintf(stderr, "opgen: error: %s\n", cause);
    fputs("usage: opgen [options] FILE; see 'opgen --help'\n", stderr);
    exit(2);
}

static _Noreturn void print_and_exit(const char *text) {
    fputs(text, stdout);
    exit(0);
}

static void apply_option(Options *options, int letter, const char *value) {
    if ((letter == 'o' || letter == 'D' || letter == 'I') && !*value)
        misuse(format("-%c needs a value", letter));
    Library *library = &options->library;
    switch (letter) {
    case 'o':
        library->output_folder = value;
        options->has_output_folder = true;
        break;
    case 'p':
        library->prefix = value;
        break;
    case 'I':
    case 'D':
        PUSH(*(letter == 'I' ? &library->include_folders : &library->definitions), value);
        PUSH(options->preprocessor_flags, format("-%c%s", letter, value));
        break;
    case 'n':
        library->has_cuda = false;
        break;
    case 'd':
        library->is_on_demand = true;
        break;
    case 'l':
        library->is_lazy = true;
        break;
    case 's':
        library->is_standalone = true;
        break;
    case 'y':
        PUSH(library->subsets, value);
        break;
    case 'b':
        options->has_callers = true;
        break;
    case 'c':
        print_and_exit(format("%s\n", cmake_folder()));
    case 'a':
        options->architectures = value;
        break;
    case 'h':
        print_and_exit(usage);
    case 'v':
        print_and_exit("opgen " OPGEN_VERSION "\n");
    case '?':
        misuse(NULL); // getopt has named the cause
    default:
        options->action = (Action)letter;
    }
}

static bool is_named_like_an_object(const char *path) {
    const char *suffix = strrchr(base_name(path), '.');
    return suffix && is_one_of(suffix, ".o .a .so .obj");
}

// The list may stand before the objects, or after them.
static void take_operands(Options *options, char **word) {
    bool takes_objects = options->has_callers || options->action == ACTION_AUDIT;
    for (; *word; word++)
        if (!options->library.list_path && !(takes_objects && is_named_like_an_object(*word)))
            options->library.list_path = *word;
        else
            PUSH(options->objects, *word);
    if (options->library.list_path ? options->objects.count > 0 && !takes_objects
                                   : options->action != ACTION_MANIFEST)
        misuse("expected exactly one list");
    if (options->action == ACTION_AUDIT && options->objects.count == 0)
        misuse("--audit needs the objects of a build");
}

Options parse_options(int count, char **words) {
    Options options = {.architectures = "",
                       .library = {.prefix = "ops", .has_cuda = true, .output_folder = "."}};
    for (int letter; (letter = getopt_long(count, words, "o:D:I:h", long_options, NULL)) != -1;)
        apply_option(&options, letter, optarg);
    take_operands(&options, words + optind);
    if (!is_valid_prefix(options.library.prefix))
        misuse(format("'%s' cannot be the prefix: it must be a C name that C++, CUDA and opgen "
                      "do not use",
                      options.library.prefix));
    if (options.library.is_standalone && (options.library.is_lazy || options.library.is_on_demand))
        misuse("--standalone output has no operators to compile later");
    return options;
}
