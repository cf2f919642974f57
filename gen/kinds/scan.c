// SCAN: a result for each element, whose `store` sees that element too.
#include "fold.h"

static void describe(Record *record, const Entry *entry) {
    set_flag(record, "IS_EXCLUSIVE", has_clause(entry, CLAUSE_EXCLUSIVE));
    describe_fold(record, entry, (Groups){{&inputs, &outputs, &constants}});
}

const Kind scan_kind = {
    .row = &opgen_kinds[OPGEN_SCAN],
    .roles = ONLY(ROLE_IN) | ONLY(ROLE_OUT) | CONSTANT_ROLES,
    .clauses = FOLD_CLAUSES | ONLY(CLAUSE_EXCLUSIVE),
    .suffixes = "hpp cu cpp",
    .check = check_fold,
    .describe_entry = describe,
};
