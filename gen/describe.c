#include "describe.h"

#include <stdlib.h>
#include <string.h>

const char *qualified_type(Type type) {
    return type == TYPE_BOOL ? "bool" : format("opgen::%s", type_info[type].name);
}

static void describe_operator(RecordList *list, const Operator *op, const char *prefix) {
    Record record = new_record(list);
    const char *stem = format("%s_%s", prefix, op->name);
    set_text(&record, "NAME", op->name);
    set_text(&record, "CPP_NAME", op->cpp_name);
    set_text(&record, "STEM", stem);
    set_word(&record, "KIND", kind_info[first_entry(op)->kind].word);
    set_flag(&record, "HAS_FUNCTOR", functor_types(op) != 0);
    describe_interface(&record, op, stem);

    RecordList entries = set_list(&record, "ENTRIES");
    FOR_EACH (entry, op->entries) {
        Record member = new_record(&entries);
        describe_entry(&member, entry);
        add_record(&entries, member);
    }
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
    set_strings(&root, "HEADERS", "HEADER", library->headers);
    set_strings(&root, "SYSTEM_HEADERS", "HEADER", library->system_headers);
    set_strings(&root, "SORTED_NAMES", "NAME", sorted_names(library));
    RecordList operators = set_list(&root, "OPERATORS");
    FOR_EACH (op, library->operators)
        describe_operator(&operators, op, library->prefix);
    set_root(root);
}
