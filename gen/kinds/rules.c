#include "rules.h"

#include "base/diagnostic.h"

bool require_clause(const Entry *entry, Clause clause, const char *reason) {
    return has_clause(entry, clause) || error_at(entry->place, "'%s' needs %s(...)%s", entry->name,
                                                 clause_info[clause].name, reason);
}

bool require_count(const Entry *entry, Role role, bool exactly_one) {
    int count = count_arguments(entry, ONLY(role));
    return (exactly_one ? count == 1 : count >= 1) ||
           error_at(entry->place, "a %s needs %s one '%s' argument", kind_name(entry),
                    exactly_one ? "exactly" : "at least", role_info[role].name);
}

bool refuse_compounds(const Entry *entry, RoleSet roles) {
    const Argument *found = find_compound(entry, roles);
    return !found || error_at(found->place, "in a %s, '%s' cannot be complex or a struct",
                              kind_name(entry), found->name);
}

static bool has_structs(const Entry *entry) {
    FOR_EACH (instance, entry->instances) {
        FOR_EACH (argument, entry->arguments)
            if (bound(argument->type, *instance)->class == OPGEN_CLASS_STRUCT)
                return true;
    }
    return false;
}

void offer_functor(Entry *entry, Signature signature, Span code, Arguments constants) {
    if (uses_implicit(entry, code, "i") || uses_implicit(entry, code, "n") || has_structs(entry))
        return;
    FOR_EACH (constant, constants)
        if (constant->role != ROLE_SCALAR)
            return;
    entry->functor = allocate(sizeof(Functor));
    *entry->functor = (Functor){signature, constants, code};
}
