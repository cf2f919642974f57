#include "files.h"

#include "base/diagnostic.h"
#include "base/path.h"
#include "model/headers.h"
#include "model/kind.h"

// An operator with more has a file for each T, so that those compile side by side.
enum { MOST_INSTANCES_A_FILE = 32 };

const char *banner(const Library *library, const char *name) {
    return format(BANNER " as %s, for %s%s%s. Edit the list, not this file. */\n", name,
                  library->prefix, library->is_standalone ? ", from " : "",
                  library->is_standalone ? base_name(library->list_path) : "");
}

static bool has_headers_of_instances(const Library *library) {
    FOR_EACH (op, library->templates)
        if (template_outputs(library, op).header)
            return true;
    return false;
}

Outputs shared_outputs(const Library *library) {
    bool is_whole = !library->is_standalone;
    const struct {
        const char *ending, *template;
        bool is_wanted;
    } all[] = {
        {".h", "interface/h", is_whole},
        {".hpp", "interface/hpp", is_whole},
        {".cuh", "interface/cuh", is_whole && library->has_cuda},
        {".c", "interface/table.c", is_whole},
        {"-scope.hpp", "scope/scope.hpp", is_whole},
        {"-structs.cpp", "interface/structs.cpp", library->structs.count > 0},
        {"-macros.cu", "interface/macros.cu", foreign_macros(library).count > 0},
        {"-find.hpp", "instances/find.hpp", has_headers_of_instances(library)},
    };
    Outputs outputs = {0};
    for (int at = 0; at < COUNT_OF(all); at++)
        if (all[at].is_wanted)
            PUSH(outputs, ((Output){format("%s%s", library->prefix, all[at].ending),
                                    all[at].template, NULL}));
    return outputs;
}

bool has_cpu_code(const Operator *op) {
    return is_one_of("cpp", first_entry(op)->kind->suffixes) && !first_entry(op)->is_gpu_only;
}

// A KERNEL has no header of its own, and is always for nvcc.
bool is_on_demand(const Library *library, const Operator *op) {
    return library->is_on_demand && is_one_of("hpp", first_entry(op)->kind->suffixes);
}

bool has_source(const Library *library, const Operator *op) {
    return is_on_demand(library, op) || (library->has_cuda && !library->is_lazy &&
                                         first_entry(op)->kind->row->traits & OPGEN_SPECIALIZES);
}

const char *program_name(const Library *library) {
    bool is_needed = library->is_lazy || library->is_on_demand;
    FOR_EACH (op, library->operators)
        is_needed |= has_source(library, op);
    return is_needed ? format("%s-program.c", library->prefix) : NULL;
}

Strings foreign_macros(const Library *library) {
    bool has_both = program_name(library) && !library->is_on_demand && !library->is_lazy;
    return has_both ? tested_macros(library) : (Strings){0};
}

bool is_in_parts(const Library *library, const Operator *op) {
    return op->instances.count > MOST_INSTANCES_A_FILE && !library->is_lazy &&
           first_entry(op)->files.count == 0;
}

Outputs operator_outputs(const Library *library, const Operator *op) {
    Strings suffixes = split_words(first_entry(op)->kind->suffixes);
    Types parts = is_in_parts(library, op) ? types_of(&axis_t, op->instances) : (Types){0};
    const char *stem = format("%s_%s", library->prefix, op->name);
    // A lazy library keeps its .cu files for the bodies that NVRTC cannot compile.
    bool has_cu = library->has_cuda && (library->is_lazy || !is_on_demand(library, op));
    Outputs outputs = {0};
    FOR_EACH (suffix, suffixes) {
        if (equal(*suffix, "cu") ? !has_cu : equal(*suffix, "cpp") && !has_cpu_code(op))
            continue;
        PUSH(outputs, ((Output){format("%s.%s", stem, *suffix), *suffix, NULL}));
        FOR_EACH (t, parts)
            if (!equal(*suffix, "hpp"))
                PUSH(outputs,
                     ((Output){format("%s-%s.%s", stem, (*t)->name, *suffix), *suffix, *t}));
    }
    return outputs;
}

TemplateOutputs template_outputs(const Library *library, const Operator *op) {
    TemplateOutputs outputs = {0};
    FOR_EACH (entry, op->entries)
        if (entry->declared.count > 0 && !outputs.header) {
            outputs.header = format("%s_%s.hpp", library->prefix, op->name);
            outputs.externs = format("%s-extern-%s.hpp", library->prefix, op->name);
        }
    if (first_entry(op)->axes.count > 0)
        outputs.x_macro = format("%s_%s.def", library->prefix, op->name);
    return outputs;
}

Units written_units(const Library *library) {
    Units written = {0};
    FOR_EACH (unit, library->units)
        if (library->has_cuda && (library->symbols || !(*unit)->is_called))
            PUSH(written, *unit);
    return written;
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
    if (program_name(library))
        PUSH(names, program_name(library));
    OwnHeaders outlined = outlined_headers(library);
    FOR_EACH (header, outlined)
        PUSH(names, outline_name(library, header->file));
    FOR_EACH (op, library->operators)
        add_names(&names, operator_outputs(library, op));
    Units units = written_units(library);
    FOR_EACH (unit, units)
        PUSH(names, (*unit)->name);
    FOR_EACH (op, library->templates) {
        TemplateOutputs own = template_outputs(library, op);
        if (own.header)
            PUSH(names, own.header), PUSH(names, own.externs);
        if (own.x_macro)
            PUSH(names, own.x_macro);
    }
    return names;
}

void check_outputs_of(const Library *library) {
    Map taken = {0};
    FOR_EACH (op, library->operators) {
        if (library->is_standalone)
            error_at(first_entry(op)->place,
                     "'%s' is %s, which needs libopgen; standalone output is of "
                     "INSTANCES and EXPAND alone",
                     op->name, with_article(kind_name(first_entry(op))));
        Outputs outputs = operator_outputs(library, op);
        FOR_EACH (output, outputs)
            map_put(&taken, output->name, output);
    }
    FOR_EACH (unit, library->units)
        if (!(*unit)->namer)
            map_put(&taken, (*unit)->name, unit);
    FOR_EACH (unit, library->units)
        if ((*unit)->namer && map_get(&taken, (*unit)->name))
            error_at((*unit)->namer->place, "opgen has a file of its own named %s", (*unit)->name);
}
