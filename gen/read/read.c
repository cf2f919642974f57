#include "read.h"

#include "base/diagnostic.h"
#include "gradients.h"
#include "mistakes.h"
#include "model/headers.h"
#include "model/kind.h"
#include "model/reach.h"
#include "model/units.h"
#include "operators.h"
#include "parse.h"
#include "requirements.h"
#include "subsets.h"
#include "text/comments.h"

// Where a macro makes several entries on one line, the first has the documentation.
static void attach_documentation(Entries entries, Map documentation) {
    const char *previous = "";
    FOR_EACH (entry, entries) {
        const char *place = spelt_place(entry->place);
        entry->doc = equal(place, previous) ? NULL : map_get(&documentation, place);
        previous = place;
    }
}

static void add_header(Library *library, Header header) {
    if (!locate_header(library, &header))
        return;
    FOR_EACH (earlier, library->headers)
        if (equal(earlier->file, header.file)) {
            if (earlier->is_global != header.is_global)
                error_at(header.place,
                         "'%s' is included both as global and not; the other is at %s", header.path,
                         spelt_place(earlier->place));
            return;
        }
    PUSH(library->headers, header);
    if (!header.is_global)
        add_own_headers(library, header.file, &library->included);
}

static void link_entries(Operators operators, HeaderWords taken) {
    FOR_EACH (op, operators)
        FOR_EACH (entry, op->entries)
            if (entry->kind->link)
                entry->kind->link(entry, operators, &taken);
}

Library read_library(Preprocessed text, Library library) {
    int earlier_errors = error_count();
    Lexed lexed = lex(text.code);
    Map documentation = read_documentation(text.with_comments);
    Syntax syntax = parse_list(lexed.tokens, library.prefix);
    library.structs = syntax.structs;
    attach_documentation(syntax.entries, documentation);
    if (error_count() == earlier_errors)
        keep_subsets(&syntax.entries, library.subsets);
    library.inputs = lexed.files;
    FOR_EACH (header, syntax.headers)
        add_header(&library, *header);
    FOR_EACH (entry, syntax.entries) {
        FOR_EACH (file, entry->files)
            locate_header(&library, file);
        FOR_EACH (file, entry->declared)
            locate_header(&library, file);
    }
    OwnHeaders read = headers_of_bodies(&library);
    FOR_EACH (header, read)
        push_if_new(&library.inputs, header->file);
    HeaderWords taken = words_of_headers(&library);
    read_requirements(syntax.entries, &taken);
    make_operators(syntax.entries, &library);
    link_entries(library.operators, taken);
    if (error_count() == earlier_errors)
        add_gradients(syntax.gradients, &taken, &library);
    if (error_count() > earlier_errors)
        return library;
    library.units = make_units(&library);
    check_called_names(&library);
    check_for_mistakes(&library, syntax.entries, &lexed);
    return library;
}
