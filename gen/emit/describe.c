#include "describe.h"

#include "describe_axes.h"
#include "describe_headers.h"
#include "describe_interface.h"
#include "describe_primal.h"
#include "files.h"
#include "functions.h"
#include "instances/describe.h"
#include "model/headers.h"
#include "model/kind.h"
#include "rewrite.h"
#include "spelling.h"
#include "text/code.h"

#include <stdlib.h>
#include <string.h>

static Instances with_t(const Type *t, Instances all) {
    Instances found = {0};
    FOR_EACH (instance, all)
        if (bound(&axis_t, *instance) == t)
            PUSH(found, *instance);
    return found;
}

static void describe_outputs(Record *record, Outputs outputs, Instances instances) {
    RecordList files = set_list(record, "FILES");
    FOR_EACH (output, outputs) {
        Record file = new_record(&files);
        set_text(&file, "FILE", output->name);
        set_word(&file, "SOURCE", output->source);
        set_flag(&file, "IS_PART", output->part);
        if (output->part)
            describe_cases(&file, "CASES", with_t(output->part, instances));
        add_record(&files, file);
    }
}

static void describe_arguments(Record *record, const char *field, Arguments arguments) {
    RecordList list = set_list(record, field);
    FOR_EACH (argument, arguments) {
        Record member = new_record(&list);
        set_text(&member, "ARGUMENT", argument->name);
        set_text(&member, "STORED", stored_type(argument->type));
        set_text(&member, "COMPUTED", computed_type(argument->type));
        set_word(&member, "ROLE", role_info[argument->role].name);
        set_flag(&member, "HAS_DEFAULT", argument->fallback);
        if (argument->fallback)
            set_text(&member, "DEFAULT", default_in_c(argument->fallback));
        add_record(&list, member);
    }
}

static void describe_functor(Record *record, const Entry *entry) {
    const Type *result = entry->functor->signature.result;
    set_word(record, "RETURNS", !result ? "several" : result == &void_type ? "nothing" : "one");
    describe_arguments(record, "SCALARS", entry->functor->members);
    describe_arguments(record, "ARGUMENTS", entry->arguments);
    describe_arguments(record, "INPUTS", arguments_with(entry, READ_ROLES));
    describe_arguments(record, "OUTPUTS", arguments_with(entry, WRITTEN_ROLES));
}

static const char *names_of_t(Instances instances) {
    Types types = types_of(&axis_t, instances);
    Strings names = {0};
    FOR_EACH (type, types)
        PUSH(names, stored_type(*type));
    return join(names, ", ");
}

static void describe_entries(Record *record, const Operator *op) {
    RecordList entries = set_list(record, "ENTRIES");
    FOR_EACH (entry, op->entries) {
        Record member = new_record(&entries);
        set_text(&member, "TYPE_NAMES", names_of_t(entry->instances));
        set_flag(&member, "NARROWS_LITERALS", narrows_literals(entry));
        set_flag(&member, "HAS_FUNCTOR", entry->functor);
        set_text(&member, "ENTRY", format("%d", entries.count));
        set_text(&member, "AT_ENTRY", line_directive(entry->place));
        if (entry->axes.count > 0)
            describe_cases(&member, "CASES", entry->instances);
        entry->kind->describe_entry(&member, entry);
        describe_primal(&member, entry);
        describe_folded(&member, entry);
        if (entry->functor)
            describe_functor(&member, entry);
        add_record(&entries, member);
    }
}

static Instances instances_with_functors(const Operator *op) {
    Instances found = {0};
    FOR_EACH (instance, op->instances)
        if (entry_for(op, *instance)->functor)
            PUSH(found, *instance);
    return found;
}

static void describe_operator(RecordList *list, const Operator *op, const Library *library) {
    const Kind *kind = first_entry(op)->kind;
    const char *stem = format("%s_%s", library->prefix, op->name);
    Instances functors = instances_with_functors(op);

    Record record = new_record(list);
    set_text(&record, "NAME", op->name);
    set_text(&record, "CPP_NAME", op->cpp_name);
    set_text(&record, "STEM", stem);
    set_word(&record, "KIND", kind->row->word);
    set_text(&record, "TYPE_NAMES", names_of_t(op->instances));
    set_text(&record, "FUNCTOR_TYPES", names_of_t(functors));
    set_flag(&record, "HAS_FUNCTOR", functors.count > 0);
    set_flag(&record, "HAS_CPU", has_cpu_code(op));
    set_flag(&record, "HAS_GPU", library->has_cuda || is_on_demand(library, op));
    set_flag(&record, "IS_ON_DEMAND", is_on_demand(library, op));
    set_flag(&record, "HAS_SOURCE", has_source(library, op));
    set_flag(&record, "IS_GPU_ONLY", first_entry(op)->is_gpu_only);
    set_flag(&record, "IS_IN_PARTS", is_in_parts(library, op));
    describe_axes(&record, first_entry(op));
    describe_outputs(&record, operator_outputs(library, op), op->instances);
    if (kind->describe_operator)
        kind->describe_operator(&record, op);
    describe_interface(&record, op, stem);
    describe_entries(&record, op);
    add_record(list, record);
}

static void describe_unit(RecordList *list, const Unit *unit, const Library *library, Map *memory) {
    Record record = new_record(list);
    Strings included = {0};
    FOR_EACH (file, unit->files)
        PUSH(included, include_name(library, *file));
    set_text(&record, "FILE", unit->name);
    set_flag(&record, "IS_PART", false);
    set_flag(&record, "IS_APART", library->is_lazy && !unit->source);
    set_flag(&record, "IS_EXPORTED", unit->source && unit->operators.count > 0);
    set_strings(&record, "INCLUDED", "HEADER", included);
    RecordList operators = set_list(&record, "OPERATORS");
    FOR_EACH (op, unit->operators)
        describe_operator(&operators, op, library);
    describe_instantiations(&record, unit, library, memory);
    add_record(list, record);
}

// So that their templates are read.
static void describe_kinds(Record *root, const Library *library) {
    RecordList kinds = set_list(root, "KINDS");
    Strings seen = {0};
    FOR_EACH (op, library->operators) {
        const char *word = first_entry(op)->kind->row->word;
        if (!push_if_new(&seen, word))
            continue;
        Record kind = new_record(&kinds);
        set_word(&kind, "KIND", word);
        add_record(&kinds, kind);
    }
}

static void describe_structs(Record *root, const Library *library) {
    RecordList list = set_list(root, "STRUCTS");
    FOR_EACH (declared, library->structs) {
        Record record = new_record(&list);
        set_text(&record, "NAME", declared->type->name);
        set_text(&record, "SYMBOL", declared->type->c_type);
        set_text(&record, "SPELLING", spelling_of(declared->spelling));
        set_text(&record, "AT_ENTRY", line_directive(declared->place));
        add_record(&list, record);
    }
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static Strings sorted_names(const Library *library) {
    Strings names = {0};
    FOR_EACH (op, library->operators)
        PUSH(names, op->name);
    if (names.count > 0)
        qsort(names.items, names.count, sizeof *names.items, compare_strings);
    return names;
}

void describe_library(const Library *library, Definitions *definitions) {
    Record root = {.definitions = definitions};
    set_text(&root, "PREFIX", library->prefix);
    set_flag(&root, "HAS_CUDA", library->has_cuda);
    set_flag(&root, "IS_LAZY", library->is_lazy);
    set_flag(&root, "HAS_PROGRAM", program_name(library));
    set_flag(&root, "IS_APART", library->is_lazy); // each instance, unless its unit says otherwise
    describe_outputs(&root, shared_outputs(library), (Instances){0});
    set_strings(&root, "TESTED_MACROS", "MACRO", foreign_macros(library));
    describe_kinds(&root, library);
    describe_headers(&root, library);
    describe_structs(&root, library);
    describe_duals(&root, library);
    set_strings(&root, "SORTED_NAMES", "NAME", sorted_names(library));
    RecordList operators = set_list(&root, "OPERATORS");
    FOR_EACH (op, library->operators)
        describe_operator(&operators, op, library);
    Units written = written_units(library);
    RecordList units = set_list(&root, "UNITS");
    Map memory = {0};
    FOR_EACH (unit, written)
        describe_unit(&units, *unit, library, &memory);
    describe_templates(&root, library);
    set_root(root);
}
