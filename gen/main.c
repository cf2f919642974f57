// opgen: preprocess -> lex -> parse -> check -> describe -> render -> output.
#include "describe.h"
#include "diagnostic.h"
#include "flags.h"
#include "library.h"
#include "output.h"
#include "preprocess.h"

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

static void print_outputs(const Library *library) {
    Files files = generate(library);
    FOR_EACH (file, files)
        puts(file->name);
}

int main(int count, char **words) {
    signal(SIGXFSZ, SIG_IGN); // so that a write beyond a size limit fails as on a full disk
    Options options = parse_options(count, words);
    if (options.action >= ACTION_INPUTS) // a build system asks, and then has the files written
        mute_warnings();
    Library library =
        read_library(preprocess(options.list_path, options.preprocessor_flags), &options);
    if (error_count() > 0)
        return 1;

    if (options.action == ACTION_WRITE)
        write_files(options.output_folder, generate(&library));
    else if (options.action == ACTION_LIST)
        print_names(&library);
    else if (options.action == ACTION_INPUTS)
        print_lines(library.inputs);
    else if (options.action == ACTION_CFLAGS)
        print_lines(compiler_flags(&library));
    else if (options.action == ACTION_OUTPUTS)
        print_outputs(&library);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("cannot write to standard output");
    return 0;
}
