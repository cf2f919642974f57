// REDUCE: a result for each row.
#include "fold.h"
#include "row/parts.h"

static bool check(Entry *entry) {
    return require_count(entry, ROLE_IN, false) && check_fold(entry);
}

static void describe(Record *record, const Entry *entry) {
    set_flag(record, "IS_ORDERED", has_clause(entry, CLAUSE_ORDERED));
    describe_fold(record, entry, (Groups){{&outputs, &constants}});
}

// Its backward is that of a ROW with one collective. A plain sum needs not even that.
static bool derive(Entry *backward, const HeaderWords *taken) {
    const Entry *primal = backward->primal;
    if (!require_builtin(backward, "add min max", "add, min or max"))
        return false;
    bool adds = equal(primal->builtin, "add");
    if (!adds || has_clause(primal, CLAUSE_STORE))
        PUSH(backward->collectives,
             ((Collective){way_named(adds ? "sum" : primal->builtin), .parts = 1}));
    backward->kind = &row_kind;
    return reverse_row(backward, taken);
}

static opgen_needs needs(const Entry *entry) {
    (void)entry;
    return (opgen_needs){.passes = 1, .state_bytes = OPGEN_LARGEST_STATE};
}

const Kind reduce_kind = {
    .row = &opgen_kinds[OPGEN_REDUCE],
    .roles = ONLY(ROLE_IN) | ONLY(ROLE_OUT) | CONSTANT_ROLES,
    .clauses = FOLD_CLAUSES | ONLY(CLAUSE_ORDERED),
    .suffixes = "hpp cu cpp",
    .checks = {UNSORTED_OFFSETS},
    .check = check,
    .derive = derive,
    .needs = needs,
    .describe_entry = describe,
};
