// opgen: text -> entries -> operators -> records -> files.
#include "base/diagnostic.h"
#include "emit/compile_commands.h"
#include "emit/describe.h"
#include "emit/files.h"
#include "emit/flags.h"
#include "emit/manifest.h"
#include "emit/output.h"
#include "options.h"
#include "read/read.h"

#include <signal.h>

static Files generate(const Library *library) {
    Definitions definitions = {0};
    describe_library(library, &definitions);
    return render(&definitions);
}

static void print_names(const Library *library) {
    FOR_EACH (op, library->operators)
        puts(op->name);
}

static void print_lines(Strings lines) {
    FOR_EACH (line, lines)
        puts(*line);
}

static void act(const Options *options, const Library *library) {
    if (options->action == ACTION_WRITE)
        write_files(options->output_folder, generate(library));
    else if (options->action == ACTION_LIST)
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
        print_compile_commands(library, options->output_folder);
}

int main(int count, char **words) {
    signal(SIGXFSZ, SIG_IGN); // so that a write beyond a size limit fails as on a full disk
    Options options = parse_options(count, words);
    if (options.action >= ACTION_INPUTS)
        mute_warnings();
    Library library = options.library;
    if (library.list_path)
        library = read_library(preprocess(library.list_path, options.preprocessor_flags), library);
    if (error_count() > 0)
        return 1;
    act(&options, &library);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("cannot write to standard output");
    return 0;
}
