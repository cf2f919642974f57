// SELECT: stores the elements that `keep` accepts, in order, at the front of its outputs.
#include "base/diagnostic.h"
#include "emit/rewrite.h"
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
    bool can_copy =
        count_arguments(entry, ONLY(ROLE_IN)) == count_arguments(entry, ONLY(ROLE_OUT)) - 1;
    return read_count(entry) && require_clause(entry, CLAUSE_KEEP, "") &&
           check_values(entry, CLAUSE_KEEP, 1) &&
           (can_copy ||
            require_clause(entry, CLAUSE_STORE, ", unless each input has an output to go to"));
}

static Strings copies(const Entry *entry) {
    Arguments from = arguments_with(entry, ONLY(ROLE_IN));
    Arguments to = arguments_with(entry, ONLY(ROLE_OUT));
    Strings statements = {0};
    for (int at = 0; at < from.count && !has_clause(entry, CLAUSE_STORE); at++)
        PUSH(statements,
             format("%s = %s", assigned_name(entry, &to.items[at]), from.items[at].name));
    return statements;
}

static void describe(Record *record, const Entry *entry) {
    describe_groups(record, entry, (Groups){{&inputs, &fronts, &counts, &constants}});
    set_strings(record, "COPIES", "COPY", copies(entry));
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
