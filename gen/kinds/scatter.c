// SCATTER: an atomic update of a target for each element, or any number that `update` makes. Its
// functor is the single one.
#include "base/diagnostic.h"
#include "fold.h"
#include "text/scopes.h"

static bool combine_uses(const Entry *entry, const Argument *constant) {
    return !entry->builtin && !is_one_of(constant->name, "a b") &&
           uses_outer_name(entry->clauses[CLAUSE_COMBINE], constant->name);
}

static void offer_update(Entry *entry) {
    Signature signature = {.result = first_argument(entry, ONLY(ROLE_TARGET))->type};
    PUSH(signature.parameters, ((Argument){.role = ROLE_POINTER, .type = signature.result}));
    PUSH(signature.parameters, ((Argument){.role = ROLE_SCALAR, .type = signature.result}));
    Arguments all = arguments_with(entry, CONSTANT_ROLES), used = {0};
    FOR_EACH (constant, all)
        if (combine_uses(entry, constant))
            PUSH(used, *constant);
    offer_functor(entry, signature, entry->clauses[CLAUSE_COMBINE], used);
}

static bool check_updates(Entry *entry) {
    Span code = entry->assignments = entry->clauses[CLAUSE_UPDATE];
    if (has_clause(entry, CLAUSE_AT) || has_clause(entry, CLAUSE_LOAD))
        return error_at(code.begin->place, "update(...) stands in place of at(...) and load(...)");
    if (!require_count(entry, ROLE_TARGET, false) || !require_clause(entry, CLAUSE_COMBINE, ""))
        return false;
    Arguments targets = arguments_with(entry, ONLY(ROLE_TARGET));
    FOR_EACH (target, targets) { // each is a state in turn
        entry->fields.count = 0;
        PUSH(entry->fields, ((Field){"opgen_value", target->type, {0}}));
        if (!check_combine(entry, false))
            return false;
    }
    return true;
}

static bool check(Entry *entry) {
    if (!refuse_compounds(entry, ONLY(ROLE_TARGET)))
        return false;
    if (has_clause(entry, CLAUSE_UPDATE))
        return check_updates(entry);
    if (count_arguments(entry, ONLY(ROLE_TARGET)) > 1)
        return error_at(entry->place, "a SCATTER needs exactly one 'target' argument, unless it "
                                      "has update(...)");
    bool is_valid =
        require_count(entry, ROLE_TARGET, true) && require_clause(entry, CLAUSE_AT, "") &&
        require_clause(entry, CLAUSE_COMBINE, "") && read_state(entry) &&
        check_values(entry, CLAUSE_AT, 1) && check_combine(entry, false) && check_load(entry);
    if (is_valid && !(sized_target(entry) && combine_uses(entry, sized_target(entry))))
        offer_update(entry);
    return is_valid;
}

// What the functor passes for combine's constants, of which it holds only those that are used.
static Strings passed_constants(const Entry *entry) {
    Arguments all = arguments_with(entry, CONSTANT_ROLES);
    Strings values = {0};
    FOR_EACH (constant, all)
        PUSH(values, combine_uses(entry, constant) ? constant->name : "{}");
    int implicit =
        needs_implicit(entry, "n") + (sized_target(entry) != NULL) + entry->has_requirements;
    while (implicit-- > 0)
        PUSH(values, "{}");
    return values;
}

static void describe(Record *record, const Entry *entry) {
    describe_state(record, entry);
    set_flag(record, "HAS_UPDATES", has_clause(entry, CLAUSE_UPDATE));
    if (has_clause(entry, CLAUSE_UPDATE)) {
        Groups seen = {{&outputs, &inputs, &constants}};
        describe_statements(record, entry, (Function){"UPDATE", entry->assignments, "", seen});
        return;
    }
    describe_formula(record, entry,
                     (Function){"INDEX", entry->clauses[CLAUSE_AT], "", {{&inputs, &constants}}});
    set_strings(record, "CONSTANTS", "VALUE", passed_constants(entry));
}

static bool derive(Entry *backward, const struct HeaderWords *taken) {
    if (has_clause(backward->primal, CLAUSE_UPDATE))
        return error_at(backward->place,
                        "the gradient of update(...) cannot be derived; write the backward of '%s' "
                        "by hand",
                        backward->primal->name);
    return map_kind.derive(backward, taken);
}

const Kind scatter_kind = {
    .row = &opgen_kinds[OPGEN_SCATTER],
    .roles = ONLY(ROLE_IN) | ONLY(ROLE_TARGET) | CONSTANT_ROLES,
    .clauses = ONLY(CLAUSE_AT) | ONLY(CLAUSE_LOAD) | ONLY(CLAUSE_COMBINE) | ONLY(CLAUSE_UPDATE),
    .suffixes = "hpp cu cpp",
    .check = check,
    .derive = derive,
    .describe_entry = describe,
};
