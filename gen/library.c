#include "library.h"

#include "check.h"
#include "headers.h"
#include "lex.h"
#include "parse.h"

Library read_library(const char *preprocessed, const Options *options) {
    Library library = {
        .prefix = options->prefix, .list_path = options->list_path, .has_cuda = options->has_cuda};
    Syntax syntax = parse_list(lex(preprocessed, &library.inputs));
    FOR_EACH (header, syntax.headers)
        add_header(&library, *header, options->include_folders);
    FOR_EACH (entry, syntax.entries)
        if (entry->kind == KIND_KERNEL)
            entry->from.path =
                locate_header(entry->from, options->list_path, options->include_folders);
    library.operators = make_operators(syntax.entries);
    return library;
}
