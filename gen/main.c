// opgen: text -> entries -> operators -> records -> files.
#include "audit/audit.h"
#include "base/diagnostic.h"
#include "emit/compile_commands.h"
#include "emit/describe.h"
#include "emit/files.h"
#include "emit/flags.h"
#include "emit/manifest.h"
#include "emit/output.h"
#include "emit/program.h"
#include "options.h"
#include "read/read.h"
#include "text/symbols.h"

#include <signal.h>
#include <stdlib.h>

static Files generate(const Library *library) {
    Definitions definitions = {0};
    describe_library(library, &definitions);
    if (error_count() > 0) // in the objects
        exit(1);
    Files files = render(&definitions, library);
    if (program_name(library)) {
        File program = {program_name(library), program_text(library, files)};
        PUSH(files, program);
    }
    return files;
}

static void print_names(const Library *library) {
    FOR_EACH (op, library->operators)
        puts(op->name);
}

static void print_lines(Strings lines) {
    FOR_EACH (line, lines)
        puts(*line);
}

static bool writes(const Options *options) {
    return options->action == ACTION_WRITE ||
           (options->action == ACTION_MANIFEST && options->has_output_folder &&
            options->library.list_path);
}

// Returns false if a check has failed.
static bool act(const Options *options, const Library *library) {
    if (options->action == ACTION_VERIFY)
        return !are_stale(library, generate(library));
    if (options->action == ACTION_AUDIT)
        return audit(library, options->objects);
    if (writes(options))
        write_files(library, generate(library));
    if (options->action == ACTION_LIST)
        print_names(library);
    else if (options->action == ACTION_INPUTS)
        print_lines(library->inputs);
    else if (options->action == ACTION_OUTPUTS)
        print_lines(output_names(library));
    else if (options->action == ACTION_CFLAGS)
        print_lines(compiler_flags(library));
    else if (options->action == ACTION_MANIFEST)
        print_manifest(library, options->architectures);
    else if (options->action == ACTION_COMPILE_COMMANDS)
        print_compile_commands(library, library->output_folder);
    return true;
}

int main(int count, char **words) {
    signal(SIGXFSZ, SIG_IGN); // so that a write beyond a size limit fails as on a full disk
    Options options = parse_options(count, words);
    if (options.action >= ACTION_INPUTS && !writes(&options))
        mute_warnings();
    Library library = options.library;
    if (library.list_path)
        library = read_library(preprocess(library.list_path, options.preprocessor_flags), library);
    if (error_count() == 0)
        check_outputs_of(&library);
    if (error_count() > 0)
        return 1;
    Symbols symbols = options.has_callers ? read_symbols(options.objects) : (Symbols){0};
    library.symbols = options.has_callers ? &symbols : NULL;
    bool has_passed = act(&options, &library);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("cannot write to standard output");
    return has_passed ? 0 : 1;
}
