// The `store` that a SELECT or a SORT has by default, which copies each input to an output.
#include "emit/rewrite.h"
#include "fold.h"

bool require_store_or_copies(const Entry *entry, int outputs) {
    return count_arguments(entry, ONLY(ROLE_IN)) == outputs ||
           require_clause(entry, CLAUSE_STORE, ", unless each input has an output to go to");
}

void describe_copies(Record *record, const Entry *entry) {
    Arguments from = arguments_with(entry, ONLY(ROLE_IN));
    Arguments to = arguments_with(entry, ONLY(ROLE_OUT));
    Strings statements = {0};
    for (int at = 0; at < from.count && !has_clause(entry, CLAUSE_STORE) && !entry->primal; at++)
        PUSH(statements,
             format("%s = %s", assigned_name(entry, &to.items[at]), from.items[at].name));
    set_strings(record, "COPIES", "COPY", statements);
}
