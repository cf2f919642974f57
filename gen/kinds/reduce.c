// REDUCE: a result for each row.
#include "fold.h"

static bool check(Entry *entry) {
    return require_count(entry, ROLE_IN, false) && check_fold(entry);
}

static void describe(Record *record, const Entry *entry) {
    set_flag(record, "IS_ORDERED", has_clause(entry, CLAUSE_ORDERED));
    describe_fold(record, entry, (Groups){{&outputs, &constants}});
}

const Kind reduce_kind = {
    .row = &opgen_kinds[OPGEN_REDUCE],
    .roles = ONLY(ROLE_IN) | ONLY(ROLE_OUT) | CONSTANT_ROLES,
    .clauses = FOLD_CLAUSES | ONLY(CLAUSE_ORDERED),
    .suffixes = "hpp cu cpp",
    .check = check,
    .describe_entry = describe,
};
