#include "sharing.h"

#include "base/diagnostic.h"
#include "model/headers.h"
#include "text/survey.h"

// A header, and the units that reach it.
typedef struct {
    const char *file;
    const Unit *last;
    int units;
    Place named; // by the last of those
} Reached;

typedef struct {
    const Library *library;
    Map inner, by_file; // the headers within each named file; the Reached
    LIST(Reached *) all;
} Census;

static OwnHeaders headers_within(Census *census, const char *file) {
    OwnHeaders *headers = map_get(&census->inner, file);
    if (!headers) {
        map_put(&census->inner, file, headers = allocate(sizeof *headers));
        add_own_headers(census->library, file, headers);
    }
    return *headers;
}

static void count_unit(Census *census, const Unit *unit, const Header *named) {
    OwnHeaders headers = headers_within(census, named->file);
    FOR_EACH (header, headers) {
        Reached *reached = map_get(&census->by_file, header->file);
        if (!reached) {
            map_put(&census->by_file, header->file, reached = allocate(sizeof *reached));
            PUSH(census->all, reached);
        }
        *reached =
            (Reached){header->file, unit, reached->units + (reached->last != unit), named->place};
    }
}

static void check_device_variables(const Library *library) {
    Census census = {.library = library};
    FOR_EACH (unit, library->units)
        FOR_EACH (file, (*unit)->files)
            count_unit(&census, *unit, file);
    FOR_EACH (each, census.all) {
        const Reached *header = *each;
        const Token *name =
            header->units > 1 ? first_device_variable(read_code(header->file)) : NULL;
        if (name)
            error_at(header->named,
                     "'%s', at %s, would exist once in each of %d generated files; name a .cu "
                     "file in from(...), which is compiled once",
                     name->text, spelt_place(name->place), header->units);
    }
}

static void check_host_variables(const Library *library, const Header *included) {
    OwnHeaders headers = {0};
    add_own_headers(library, included->file, &headers);
    FOR_EACH (header, headers) {
        const Token *name = first_host_variable(read_code(header->file));
        if (!name)
            continue;
        error_at(included->place,
                 "this header goes inside a namespace, so '%s', at %s, is another variable here "
                 "and after %s.hpp than elsewhere; write INCLUDE(\"%s\", global)",
                 name->text, spelt_place(name->place), library->prefix, included->path);
        return;
    }
}

void check_for_copied_variables(const Library *library) {
    check_device_variables(library);
    FOR_EACH (header, library->headers)
        if (!header->is_global)
            check_host_variables(library, header);
}
