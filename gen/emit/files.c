#include "files.h"

#include "model/headers.h"
#include "model/kind.h"

Outputs shared_outputs(const Library *library) {
    const struct {
        const char *ending, *template;
        bool is_wanted;
    } all[] = {
        {".h", "interface/h", !library->is_lazy},
        {".hpp", "interface/hpp", !library->is_lazy},
        {".cuh", "interface/cuh", !library->is_lazy && library->has_cuda},
        {".c", library->is_lazy ? "interface/lazy.c" : "interface/table.c", true},
        {"-scope.hpp", "scope/scope.hpp", true},
    };
    Outputs outputs = {0};
    for (int at = 0; at < COUNT_OF(all); at++)
        if (all[at].is_wanted)
            PUSH(outputs,
                 ((Output){format("%s%s", library->prefix, all[at].ending), all[at].template}));
    return outputs;
}

Outputs operator_outputs(const Library *library, const Operator *op) {
    Strings suffixes = split_words(first_entry(op)->kind->suffixes);
    Outputs outputs = {0};
    FOR_EACH (suffix, suffixes)
        if (library->has_cuda || !equal(*suffix, "cu"))
            PUSH(outputs,
                 ((Output){format("%s_%s.%s", library->prefix, op->name, *suffix), *suffix}));
    return outputs;
}

OwnHeaders outlined_headers(const Library *library) {
    FOR_EACH (header, library->included)
        FOR_EACH (directive, header->directives)
            if (system_header_of(library, directive))
                return library->included;
    return (OwnHeaders){0};
}

const char *outline_name(const Library *library, const char *file) {
    int number = 0;
    while (!equal(library->included.items[number].file, file))
        number++;
    return format("%s-outline-%d.hpp", library->prefix, number + 1);
}

static void add_names(Strings *names, Outputs outputs) {
    FOR_EACH (output, outputs)
        PUSH(*names, output->name);
}

Strings output_names(const Library *library) {
    Strings names = {0};
    add_names(&names, shared_outputs(library));
    OwnHeaders outlined = outlined_headers(library);
    FOR_EACH (header, outlined)
        PUSH(names, outline_name(library, header->file));
    FOR_EACH (op, library->operators)
        add_names(&names, operator_outputs(library, op));
    return names;
}
