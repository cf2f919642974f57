#include "describe.h"

#include "functor.h"

#include <stdlib.h>
#include <string.h>

const char *qualified_type(Type type) {
    return type == TYPE_BOOL ? "bool" : format("opgen::%s", type_info[type].name);
}

const char *stored_type(Type type) {
    return type == TYPE_T ? "storage_t" : info_of(type)->name;
}

const char *computed_type(Type type) {
    return type == TYPE_T ? "T" : type_info[computes_as(type)].name;
}

static void describe_entries(Record *record, const Operator *op) {
    RecordList entries = set_list(record, "ENTRIES");
    FOR_EACH (entry, op->entries) {
        Record member = new_record(&entries);
        set_text(&member, "TYPE_NAMES", type_names(entry->types));
        set_flag(&member, "HAS_FUNCTOR", has_functor(entry));
        if (entry->kind == KIND_KERNEL)
            describe_kernel(&member, entry);
        else
            describe_entry(&member, entry);
        if (has_functor(entry))
            describe_functor(&member, entry);
        add_record(&entries, member);
    }
}

static void describe_operator(RecordList *list, const Operator *op, const Library *library) {
    const Entry *first = first_entry(op);
    const char *stem = format("%s_%s", library->prefix, op->name);
    TypeSet functor_types = 0;
    FOR_EACH (entry, op->entries)
        functor_types |= has_functor(entry) ? entry->types : 0;

    Record record = new_record(list);
    set_text(&record, "NAME", op->name);
    set_text(&record, "CPP_NAME", op->cpp_name);
    set_text(&record, "STEM", stem);
    set_word(&record, "KIND", kind_info[first->kind].word);
    set_text(&record, "TYPE_NAMES", type_names(op->types));
    set_text(&record, "FUNCTOR_TYPES", type_names(functor_types));
    set_flag(&record, "HAS_FUNCTOR", functor_types != 0);
    if (first->kind == KIND_KERNEL)
        describe_pair(&record, op, library);
    describe_interface(&record, op, stem);
    describe_entries(&record, op);
    add_record(list, record);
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
    describe_headers(&root, library);
    set_strings(&root, "SORTED_NAMES", "NAME", sorted_names(library));
    RecordList operators = set_list(&root, "OPERATORS");
    FOR_EACH (op, library->operators)
        describe_operator(&operators, op, library);
    set_root(root);
}
