// SCAN: a result for each element, whose `store` sees that element too.
#include "base/diagnostic.h"
#include "fold.h"

// A backward goes the other way.
static bool is_reverse(const Entry *entry) {
    return entry->primal ? !is_reverse(entry->primal) : has_clause(entry, CLAUSE_REVERSE);
}

static opgen_needs needs(const Entry *entry) {
    return (opgen_needs){.is_reverse = is_reverse(entry)};
}

static void describe(Record *record, const Entry *entry) {
    const Entry *listed = entry->primal ? entry->primal : entry;
    set_flag(record, "IS_EXCLUSIVE", has_clause(listed, CLAUSE_EXCLUSIVE));
    set_flag(record, "IS_REVERSE", is_reverse(entry));
    set_flag(record, "HAS_FAST_COMBINE", has_clause(entry, CLAUSE_FAST_COMBINE));
    describe_fold(record, entry, (Groups){{&inputs, &outputs, &constants}});
    describe_formula(
        record, entry,
        (Function){"FAST_COMBINE", entry->clauses[CLAUSE_FAST_COMBINE], "a b", {{&constants}}});
}

static bool check(Entry *entry) {
    return check_fold(entry) && (!has_clause(entry, CLAUSE_FAST_COMBINE) ||
                                 check_values(entry, CLAUSE_FAST_COMBINE, entry->fields.count));
}

// Its backward adds up the output's gradient in the other direction.
static bool derive(Entry *backward, const struct HeaderWords *taken) {
    (void)taken;
    const Entry *primal = backward->primal;
    if (!require_builtin(backward, "add", "add"))
        return false;
    if (has_clause(primal, CLAUSE_STORE))
        return error_at(backward->place,
                        "the gradient of a SCAN's store cannot be derived, since one scan cannot "
                        "run both ways; move the store of '%s' to a MAP",
                        primal->name);
    backward->kind = primal->kind;
    backward->builtin = primal->builtin;
    PUSH(backward->fields, ((Field){"opgen_value", primal->fields.items->type, {0}}));
    return true;
}

const Kind scan_kind = {
    .row = &opgen_kinds[OPGEN_SCAN],
    .roles = ONLY(ROLE_IN) | ONLY(ROLE_OUT) | CONSTANT_ROLES,
    .clauses =
        FOLD_CLAUSES | ONLY(CLAUSE_EXCLUSIVE) | ONLY(CLAUSE_REVERSE) | ONLY(CLAUSE_FAST_COMBINE),
    .suffixes = "hpp cu cpp",
    .checks = {UNSORTED_OFFSETS},
    .check = check,
    .derive = derive,
    .needs = needs,
    .describe_entry = describe,
};
