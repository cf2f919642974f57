#include "model.h"

#include "code.h"

// clang-format off
const RoleInfo role_info[ROLE_COUNT] = {
    {"in",      "OPGEN_IN",      false, false},
    {"out",     "OPGEN_OUT",     true,  false},
    {"inout",   "OPGEN_INOUT",   true,  false},
    {"lookup",  "OPGEN_LOOKUP",  false, true},
    {"uniform", "OPGEN_UNIFORM", false, false},
    {"target",  "OPGEN_TARGET",  true,  true},
    {"scalar",  "OPGEN_SCALAR",  false, false},
};

#define READ_ONLY (ONLY(ROLE_IN) | ONLY(ROLE_LOOKUP) | ONLY(ROLE_UNIFORM) | ONLY(ROLE_SCALAR))

const KindInfo kind_info[KIND_COUNT] = {
    {"MAP",     "map",     READ_ONLY | ONLY(ROLE_OUT) | ONLY(ROLE_INOUT)},
    {"REDUCE",  "reduce",  READ_ONLY | ONLY(ROLE_OUT)},
    {"SCAN",    "scan",    READ_ONLY | ONLY(ROLE_OUT)},
    {"SCATTER", "scatter", READ_ONLY | ONLY(ROLE_TARGET)},
    {"KERNEL",  "kernel",  ONLY(ROLE_SCALAR)},
};
// clang-format on

const Entry *first_entry(const Operator *op) {
    return &op->entries.items[0];
}

const Entry *entry_for(const Operator *op, Type type) {
    FOR_EACH (entry, op->entries)
        if (has_type(entry->types, type))
            return entry;
    return NULL;
}

const Argument *find_argument(const Entry *entry, const char *name) {
    FOR_EACH (argument, entry->arguments)
        if (equal(argument->name, name))
            return argument;
    return NULL;
}

int count_arguments(const Entry *entry, RoleSet roles) {
    int count = 0;
    FOR_EACH (argument, entry->arguments)
        count += (roles & ONLY(argument->role)) != 0;
    return count;
}

bool uses_implicit(const Entry *entry, Span code, const char *name) {
    return !find_argument(entry, name) && uses_outer_name(code, name);
}

// A functor sees one element's values, and nothing of the arrays around them.
bool has_functor(const Entry *entry) {
    return entry->kind == KIND_MAP &&
           count_arguments(entry, ONLY(ROLE_LOOKUP) | ONLY(ROLE_UNIFORM)) == 0 &&
           !uses_implicit(entry, entry->body, "i") && !uses_implicit(entry, entry->body, "n");
}

TypeSet functor_types(const Operator *op) {
    TypeSet types = 0;
    FOR_EACH (entry, op->entries)
        types |= has_functor(entry) ? entry->types : 0;
    return types;
}
