#include "clauses.h"

#include "code.h"
#include "diagnostic.h"
#include "headers.h"
#include "names.h"

#define BUILTINS "add mul min max bit_and bit_or bit_xor"

static const char *const clause_names[CLAUSE_COUNT] = {
    "state", "load", "combine", "store", "ordered", "exclusive",
    "at",    "from", "grid",    "block", "shared",  "only",
};

static bool foreign_clause(const Token *word, const Entry *entry) {
    const KindInfo *kind = &kind_info[entry->kind];
    Strings own = {0};
    for (Clause clause = 0; clause < CLAUSE_COUNT; clause++)
        if (kind->clauses & ONLY(clause))
            PUSH(own, clause_names[clause]);
    return error_at(word->place, "a %s has no '%s' clause, only %s%s", kind->name, word->text,
                    join(own, ", "), suggestion(word->text, join(own, " ")));
}

static bool read_clause(Span span, Entry *entry) {
    const Token *word = span.begin;
    if (length_of(span) == 0)
        return error_at(word->place, "expected a clause before '%s'", word->text);
    Clause clause = 0;
    while (clause < CLAUSE_COUNT && !is(word, clause_names[clause]))
        clause++;
    if (clause == CLAUSE_COUNT || !(kind_info[entry->kind].clauses & ONLY(clause)))
        return foreign_clause(word, entry);
    if (has_clause(entry, clause))
        return error_at(word->place, "there are two '%s' clauses", word->text);

    Span rest = {word + 1, span.end};
    bool is_flag = clause == CLAUSE_ORDERED || clause == CLAUSE_EXCLUSIVE;
    if (is_flag ? length_of(rest) > 0 : !is_parenthesised(rest) || length_of(rest) == 2)
        return error_at(word->place, "expected '%s%s', then a comma or the end", word->text,
                        is_flag ? "" : "(...)");
    entry->clauses[clause] = is_flag ? span : inside(rest);
    return true;
}

static bool require_clause(const Entry *entry, Clause clause, const char *reason) {
    return has_clause(entry, clause) || error_at(entry->place, "'%s' needs %s(...)%s", entry->name,
                                                 clause_names[clause], reason);
}

static bool require_count(const Entry *entry, Role role, bool exactly_one) {
    int count = count_arguments(entry, ONLY(role));
    return (exactly_one ? count == 1 : count >= 1) ||
           error_at(entry->place, "a %s needs %s one '%s' argument", kind_info[entry->kind].name,
                    exactly_one ? "exactly" : "at least", role_info[role].name);
}

// ---- REDUCE, SCAN and SCATTER -------------------------------------------------------------------

// T least = highest<T>()
static bool add_field(Span span, Entry *entry) {
    const Token *equals = span.begin;
    while (equals < span.end && !is(equals, "="))
        equals++;
    if (equals - span.begin < 2)
        return error_at(span.begin->place, "expected a field such as 'T total = 0'");
    const Token *name = equals - 1;
    if (span.end - equals < 2)
        return error_at(name->place, "the field '%s' needs an identity, as in '%s = 0'", name->text,
                        name->text);
    FOR_EACH (other, entry->fields)
        if (is(name, other->name))
            return error_at(name->place, "there are two fields named '%s'", name->text);
    Field field = {.name = name->text, .identity = {equals + 1, span.end}};
    if (!parse_type((Span){span.begin, name}, &field.type) || !check_variable_name(name, "a field"))
        return false;
    PUSH(entry->fields, field);
    return true;
}

static bool read_state(Entry *entry) {
    if (!has_clause(entry, CLAUSE_STATE)) {
        Field only = {.name = "opgen_value", .type = first_argument(entry, WRITTEN_ROLES)->type};
        PUSH(entry->fields, only);
        return true;
    }
    Spans spans = split_list(entry->clauses[CLAUSE_STATE]);
    if (spans.count > MAX_FIELDS)
        return error_at(spans.items->begin->place, "a state has at most %d fields", MAX_FIELDS);
    FOR_EACH (span, spans)
        if (!add_field(*span, entry))
            return false;
    return true;
}

// The comma of `f<A, B>(x)` looks like a separator, so the compiler must judge such a surplus.
static bool check_values(const Entry *entry, Clause clause, int wanted) {
    Span values = split_formula(entry->clauses[clause]).values;
    Spans parts = split(values, ",");
    bool may_be_template = mentions(values, "<") && mentions(values, ">");
    if (parts.count == wanted || (parts.count > wanted && may_be_template))
        return true;
    return error_at(values.begin->place, "%s(...) must end in %d expression%s, and has %d",
                    clause_names[clause], wanted,
                    wanted == 1 ? "" : "s, one for each field of the state", parts.count);
}

static bool check_builtin(const Entry *entry, Place place) {
    if (entry->fields.count != 1)
        return error_at(place, "combine(%s) joins one field, and the state has %d", entry->builtin,
                        entry->fields.count);
    for (Type t = 0; t < TYPE_COUNT; t++) {
        Type type = with_t(entry->fields.items[0].type, t);
        if (has_type(entry->types, t) && type >= TYPE_F16 && starts_with(entry->builtin, "bit_"))
            return error_at(place, "combine(%s) needs integers, and gets %s", entry->builtin,
                            type_info[type].name);
    }
    return true;
}

static bool check_combine(Entry *entry) {
    Span combine = entry->clauses[CLAUSE_COMBINE];
    const Token *first = combine.begin;
    if (length_of(combine) == 1 && is_one_of(first->text, BUILTINS)) {
        entry->builtin = first->text;
        return check_builtin(entry, first->place);
    }
    if (length_of(combine) == 1 && first->kind == TOKEN_WORD && !is_one_of(first->text, "a b"))
        return error_at(first->place, "combine(%s) is none of " BUILTINS "%s", first->text,
                        suggestion(first->text, BUILTINS));
    return (entry->kind == KIND_SCATTER ||
            require_clause(entry, CLAUSE_STATE, " to give the identity of its combine")) &&
           check_values(entry, CLAUSE_COMBINE, entry->fields.count);
}

static bool check_load(const Entry *entry) {
    if (has_clause(entry, CLAUSE_LOAD))
        return check_values(entry, CLAUSE_LOAD, entry->fields.count);
    return (entry->fields.count == 1 && count_arguments(entry, ONLY(ROLE_IN)) == 1) ||
           require_clause(entry, CLAUSE_LOAD, ", unless it has one input and one field");
}

static bool check_store(const Entry *entry) {
    if (find_argument(entry, "acc"))
        return error_at(entry->place, "'acc' cannot name an argument: it is the accumulator");
    return (entry->fields.count == 1 && count_arguments(entry, ONLY(ROLE_OUT)) == 1) ||
           require_clause(entry, CLAUSE_STORE, ", unless it has one output and one field");
}

static bool check_fold(Entry *entry) {
    return (entry->kind == KIND_SCAN || require_count(entry, ROLE_IN, false)) &&
           require_count(entry, ROLE_OUT, false) && require_clause(entry, CLAUSE_COMBINE, "") &&
           read_state(entry) && check_combine(entry) && check_load(entry) && check_store(entry);
}

static bool check_scatter(Entry *entry) {
    return require_count(entry, ROLE_TARGET, true) && require_clause(entry, CLAUSE_AT, "") &&
           require_clause(entry, CLAUSE_COMBINE, "") && read_state(entry) &&
           check_values(entry, CLAUSE_AT, 1) && check_combine(entry) && check_load(entry);
}

// ---- KERNEL -------------------------------------------------------------------------------------

static bool check_launch(const Entry *entry) {
    if (!has_clause(entry, CLAUSE_GRID) && !has_clause(entry, CLAUSE_BLOCK) &&
        !has_clause(entry, CLAUSE_SHARED))
        return true;
    if (first_argument(entry, ONLY(ROLE_STREAM)))
        return error_at(entry->place,
                        "a stream is for a host function, which has no grid or block");
    const char *reason = " too, to launch a __global__ function";
    return require_clause(entry, CLAUSE_GRID, reason) &&
           require_clause(entry, CLAUSE_BLOCK, reason);
}

static bool check_kernel(Entry *entry) {
    if (count_arguments(entry, ONLY(ROLE_FUNCTOR)) != 1)
        return error_at(entry->place, "a KERNEL needs exactly one functor, such as 'T f(T, T)'");
    if (!require_clause(entry, CLAUSE_FROM, " to name the file of its template"))
        return false;
    Span from = entry->clauses[CLAUSE_FROM];
    entry->from.place = from.begin->place;
    return parse_file_name(from, "from", &entry->from.path) && check_launch(entry);
}

bool parse_clauses(Entry *entry) {
    Spans spans = split_list(entry->body);
    FOR_EACH (span, spans)
        if (!read_clause(*span, entry))
            return false;
    if (entry->kind == KIND_KERNEL)
        return check_kernel(entry);
    return entry->kind == KIND_SCATTER ? check_scatter(entry) : check_fold(entry);
}
