// SELECT: stores the elements that `keep` accepts, in order, at the front of its outputs.
#include "base/diagnostic.h"
#include "fold.h"
#include "text/scopes.h"

static const Group fronts = {"outputs", ONLY(ROLE_OUT), .extent = OPGEN_EXTENT_FRONT};
static const Group counts = {"counts", ONLY(ROLE_OUT), .extent = OPGEN_EXTENT_SINGLE};

static bool read_count(Entry *entry) {
    int last = entry->arguments.count - 1;
    Argument *count = last < 0 ? NULL : &entry->arguments.items[last];
    if (!count || count->role != ROLE_OUT || count->type != find_type("i64"))
        return error_at(count ? count->place : entry->place,
                        "the last argument of a SELECT is its count, such as 'out i64 count'");
    count->extent = OPGEN_EXTENT_SINGLE;
    FOR_EACH (code, entry->code)
        if (uses_outer_name(*code, count->name))
            return error_at(code->begin->place, "the count, '%s', is for opgen alone to set",
                            count->name);
    return count_arguments(entry, ONLY(ROLE_OUT)) > 1 ||
           error_at(count->place, "a SELECT needs an 'out' argument before its count, '%s'",
                    count->name);
}

static bool check(Entry *entry) {
    entry->assignments = entry->clauses[CLAUSE_STORE];
    return read_count(entry) && require_clause(entry, CLAUSE_KEEP, "") &&
           check_values(entry, CLAUSE_KEEP, 1) &&
           require_store_or_copies(entry, count_arguments(entry, ONLY(ROLE_OUT)) - 1);
}

static void describe(Record *record, const Entry *entry) {
    describe_groups(record, entry, (Groups){{&inputs, &fronts, &counts, &constants}});
    describe_copies(record, entry);
    describe_formula(record, entry,
                     (Function){"KEEP", entry->clauses[CLAUSE_KEEP], "", {{&inputs, &constants}}});
    describe_statements(
        record, entry,
        (Function){"STORE", entry->assignments, "opgen_is_kept", {{&inputs, &fronts, &constants}}});
}

const Kind select_kind = {
    .row = &opgen_kinds[OPGEN_SELECT],
    .roles = ONLY(ROLE_IN) | ONLY(ROLE_OUT) | CONSTANT_ROLES,
    .clauses = ONLY(CLAUSE_KEEP) | ONLY(CLAUSE_STORE),
    .suffixes = "hpp cu cpp",
    .check = check,
    .describe_entry = describe,
};
