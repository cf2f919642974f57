#include "model.h"

#include "scopes.h"

// clang-format off
const RoleInfo role_info[ROLE_COUNT] = {
    {"in",      "OPGEN_IN",      false, false},
    {"out",     "OPGEN_OUT",     true,  false},
    {"inout",   "OPGEN_INOUT",   true,  false},
    {"lookup",  "OPGEN_LOOKUP",  false, true},
    {"uniform", "OPGEN_UNIFORM", false, false},
    {"target",  "OPGEN_TARGET",  true,  true},
    {"scalar",  "OPGEN_SCALAR",  false, false},
    {"pointer", "OPGEN_POINTER", true,  false},
    {"pointer", "OPGEN_CONST_POINTER", false, false},
    {"stream",  NULL,            false, false},
    {"functor", NULL,            false, false},
};

#define READ_ONLY (ONLY(ROLE_IN) | CONSTANT_ROLES)
#define FOLDING (ONLY(CLAUSE_STATE) | ONLY(CLAUSE_LOAD) | ONLY(CLAUSE_COMBINE) | ONLY(CLAUSE_STORE))

const KindInfo kind_info[KIND_COUNT] = {
    {"MAP",     "map",     READ_ONLY | ONLY(ROLE_OUT) | ONLY(ROLE_INOUT), 0},
    {"REDUCE",  "reduce",  READ_ONLY | ONLY(ROLE_OUT),    FOLDING | ONLY(CLAUSE_ORDERED)},
    {"SCAN",    "scan",    READ_ONLY | ONLY(ROLE_OUT),    FOLDING | ONLY(CLAUSE_EXCLUSIVE)},
    {"SCATTER", "scatter", READ_ONLY | ONLY(ROLE_TARGET), ONLY(CLAUSE_AT) | ONLY(CLAUSE_LOAD) | ONLY(CLAUSE_COMBINE)},
    {"KERNEL",  "kernel",  RANGE(ROLE_SCALAR, ROLE_FUNCTOR), RANGE(CLAUSE_FROM, CLAUSE_ONLY)},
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

const Argument *first_argument(const Entry *entry, RoleSet roles) {
    FOR_EACH (argument, entry->arguments)
        if (roles & ONLY(argument->role))
            return argument;
    return NULL;
}

bool has_clause(const Entry *entry, Clause clause) {
    return entry->clauses[clause].begin != NULL;
}

bool uses_implicit(const Entry *entry, Span code, const char *name) {
    return !find_argument(entry, name) && uses_outer_name(code, name);
}

// What one clause declares, another does not see.
bool needs_implicit(const Entry *entry, const char *name) {
    if (entry->kind == KIND_MAP)
        return uses_implicit(entry, entry->body, name);
    bool is_needed = false;
    FOR_EACH (field, entry->fields)
        is_needed |= uses_implicit(entry, field->identity, name);
    for (Clause clause = 0; clause < CLAUSE_COUNT; clause++)
        is_needed |= clause != CLAUSE_STATE && uses_implicit(entry, entry->clauses[clause], name);
    return is_needed;
}
