// SORT: `store` runs for each element, and its outputs go to that element's place in the order.
#include "base/diagnostic.h"
#include "emit/spelling.h"
#include "fold.h"
#include "model/expression.h"

#include <string.h>

static const Group elements = {"inputs", ONLY(ROLE_IN), .has_position = true,
                               .extent = OPGEN_EXTENT_ELEMENT};
static const Group sorted = {"sorted", ~0U, .extent = OPGEN_EXTENT_SORTED};
static const Group gradients = {"outputs", ONLY(ROLE_OUT), .extent = OPGEN_EXTENT_ELEMENT};

static bool is_integer(const Type *type, const Entry *entry) {
    Types types = types_of(type, entry->instances);
    FOR_EACH (own, types)
        if ((*own)->class != OPGEN_CLASS_SIGNED && (*own)->class != OPGEN_CLASS_UNSIGNED)
            return false;
    return true;
}

static bool read_first(Entry *entry) {
    Span words = entry->clauses[CLAUSE_FIRST];
    entry->has_first = words.begin;
    if (!entry->has_first)
        return true;
    if (has_clause(entry, CLAUSE_SEGMENTS))
        return error_at(words.begin->place, "with segments(...), a SORT has no first(...)");
    Arguments passed = passed_arguments(entry);
    FOR_EACH (argument, passed)
        if (length_of(words) == 1 && is(words.begin, argument->name) &&
            argument->role == ROLE_SCALAR && is_integer(argument->type, entry))
            entry->first.scalar = argument->name;
    return entry->first.scalar ||
           (is_constant(words, &entry->first.most) && entry->first.most >= 0) ||
           error_at(words.begin->place,
                    "first(...) takes a count: an integer that is not negative, "
                    "or the name of an integer scalar");
}

static bool check_extents(const Entry *entry) {
    FOR_EACH (argument, entry->arguments)
        if (argument->extent == OPGEN_EXTENT_ROW || argument->extent == OPGEN_EXTENT_COLUMN)
            return error_at(argument->place,
                            "a SORT has no row or column arguments; an 'in' can broadcast");
    return true;
}

static bool check(Entry *entry) {
    entry->assignments = entry->clauses[CLAUSE_STORE];
    return require_count(entry, ROLE_IN, false) && require_count(entry, ROLE_OUT, false) &&
           check_extents(entry) && refuse_compounds(entry, ~ONLY(ROLE_SCALAR)) &&
           require_clause(entry, CLAUSE_KEY, "") && check_values(entry, CLAUSE_KEY, 1) &&
           require_store_or_copies(entry, count_arguments(entry, ONLY(ROLE_OUT))) &&
           read_first(entry) && check_segments(entry);
}

// The input that is the key, as a member of its group; or void.
static const char *plain_key(const Entry *entry) {
    Span key = entry->clauses[CLAUSE_KEY];
    const Argument *input = length_of(key) == 1 ? find_argument(entry, key.begin->text) : NULL;
    return input && input->role == ROLE_IN && !entry->is_gpu_only
               ? format("opgen::in<%d, %s>", (int)(input - entry->arguments.items),
                        stored_type(input->type))
               : "void";
}

static void describe(Record *record, const Entry *entry) {
    describe_groups(record, entry,
                    (Groups){{&all_arguments, &elements, &sorted, &gradients, &constants}});
    describe_segments(record, entry);
    describe_copies(record, entry);
    set_flag(record, "IS_DESCENDING", has_clause(entry, CLAUSE_DESCENDING));
    set_text(record, "PLAIN_KEY", plain_key(entry));
    describe_formula(record, entry,
                     (Function){"KEY", entry->clauses[CLAUSE_KEY], "", {{&elements, &constants}}});
    describe_statements(
        record, entry,
        (Function){
            "STORE", entry->assignments, "", {{&elements, &sorted, &gradients, &constants}}});
}

// Its backward sorts again, and takes each element's gradient from its new place.
static bool derive(Entry *backward, const struct HeaderWords *taken) {
    (void)taken;
    const Entry *primal = backward->primal;
    backward->kind = primal->kind;
    memcpy(backward->clauses, primal->clauses, sizeof backward->clauses);
    backward->has_first = primal->has_first;
    backward->first = primal->first;
    return true;
}

const Kind sort_kind = {
    .row = &opgen_kinds[OPGEN_SORT],
    .roles = ONLY(ROLE_IN) | ONLY(ROLE_OUT) | CONSTANT_ROLES,
    .clauses = ONLY(CLAUSE_KEY) | ONLY(CLAUSE_DESCENDING) | ONLY(CLAUSE_FIRST) |
               ONLY(CLAUSE_STORE) | ONLY(CLAUSE_SEGMENTS),
    .suffixes = "hpp cu cpp",
    .checks = {UNSORTED_OFFSETS},
    .check = check,
    .derive = derive,
    .describe_entry = describe,
};
