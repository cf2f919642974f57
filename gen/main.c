// opgen: source -> lex -> parse -> check -> describe -> render -> output.
#include "check.h"
#include "describe.h"
#include "diagnostic.h"
#include "headers.h"
#include "lex.h"
#include "options.h"
#include "output.h"
#include "parse.h"

static Library read_library(const Options *options) {
    Library library = {.prefix = options->prefix, .list_path = options->list_path};
    const char *text = preprocess(options->list_path, options->preprocessor_flags);
    Syntax syntax = parse_list(lex(text, &library.inputs));
    FOR_EACH (header, syntax.headers)
        add_header(&library, *header, options->include_folders);
    FOR_EACH (entry, syntax.entries)
        if (entry->kind == KIND_KERNEL)
            entry->from.path =
                locate_header(entry->from, options->list_path, options->include_folders);
    library.operators = make_operators(syntax.entries);
    return library;
}

static Files generate(const Library *library) {
    Definitions definitions = {0};
    describe_library(library, &definitions);
    return render(&definitions, OPGEN_TEMPLATES);
}

static void print_names(const Library *library) {
    FOR_EACH (op, library->operators)
        puts(op->name);
}

static void print_files(const Library *library) {
    Files files = generate(library);
    FOR_EACH (input, library->inputs)
        printf("input %s\n", *input);
    FOR_EACH (file, files)
        printf("output %s\n", file->name);
}

int main(int count, char **words) {
    Options options = parse_options(count, words);
    Library library = read_library(&options);
    if (error_count() > 0)
        return 1;

    if (options.action == ACTION_WRITE)
        write_files(options.output_folder, generate(&library));
    else if (options.action == ACTION_LIST)
        print_names(&library);
    else if (options.action == ACTION_FILES)
        print_files(&library);
    if (fflush(stdout) != 0)
        fail("cannot write to standard output");
    return 0;
}
