#include "fold.h"

#include "base/diagnostic.h"
#include "emit/rewrite.h"
#include "emit/spelling.h"
#include "model/names.h"

#define BUILTINS "add mul min max bit_and bit_or bit_xor"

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
    if (!parse_type((Span){span.begin, name}, entry->axes, &field.type) ||
        !check_variable_name(name, "a field"))
        return false;
    PUSH(entry->fields, field);
    PUSH(entry->code, field.identity);
    return true;
}

bool read_state(Entry *entry) {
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
bool check_values(const Entry *entry, Clause clause, int wanted) {
    Span values = split_formula(entry->clauses[clause]).values;
    Spans parts = split(values, ",");
    bool may_be_template = mentions(values, "<") && mentions(values, ">");
    if (parts.count == wanted || (parts.count > wanted && may_be_template))
        return true;
    return error_at(values.begin->place, "%s(...) must end in %d expression%s, and has %d",
                    clause_info[clause].name, wanted,
                    wanted == 1 ? "" : "s, one for each field of the state", parts.count);
}

static bool check_builtin(const Entry *entry, Place place) {
    if (entry->fields.count != 1)
        return error_at(place, "combine(%s) joins one field, and the state has %d", entry->builtin,
                        entry->fields.count);
    Types types = types_of(entry->fields.items[0].type, entry->instances);
    FOR_EACH (type, types) {
        bool is_complex = (*type)->class == OPGEN_CLASS_COMPLEX;
        if ((opgen_is_real((*type)->class) || is_complex) && starts_with(entry->builtin, "bit_"))
            return error_at(place, "combine(%s) needs integers, and gets %s", entry->builtin,
                            (*type)->name);
        if (opgen_is_compound((*type)->class) && is_one_of(entry->builtin, "min max"))
            return error_at(place, "combine(%s) needs an order, which %s lacks", entry->builtin,
                            (*type)->name);
    }
    return true;
}

bool check_combine(Entry *entry, bool needs_identity) {
    Span combine = entry->clauses[CLAUSE_COMBINE];
    const Token *first = combine.begin;
    if (length_of(combine) == 1 && is_one_of(first->text, BUILTINS)) {
        entry->builtin = first->text;
        return check_builtin(entry, first->place);
    }
    if (length_of(combine) == 1 && first->kind == TOKEN_WORD && !is_one_of(first->text, "a b"))
        return error_at(first->place, "combine(%s) is none of " BUILTINS "%s", first->text,
                        suggestion(first->text, BUILTINS));
    return (!needs_identity ||
            require_clause(entry, CLAUSE_STATE, " to give the identity of its combine")) &&
           check_values(entry, CLAUSE_COMBINE, entry->fields.count);
}

bool check_load(const Entry *entry) {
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

bool check_fold(Entry *entry) {
    entry->assignments = entry->clauses[CLAUSE_STORE];
    return require_count(entry, ROLE_OUT, false) && require_clause(entry, CLAUSE_COMBINE, "") &&
           read_state(entry) && check_combine(entry, true) && check_load(entry) &&
           check_store(entry) && check_segments(entry);
}

bool require_builtin(const Entry *backward, const char *builtins, const char *spelt) {
    const Entry *forward = backward->primal;
    if (offsets_of(forward) >= 0)
        return error_at(backward->place,
                        "the gradient of segments(...) cannot be derived; write the backward of "
                        "'%s' by hand",
                        forward->name);
    return (forward->builtin && is_one_of(forward->builtin, builtins)) ||
           error_at(backward->place,
                    "the gradient of a %s is derived only where it combines by %s, unlike at %s; "
                    "write its backward by hand",
                    kind_name(forward), spelt, spelt_place(forward->place));
}

static void describe_fields(Record *record, const Entry *entry) {
    bool multiplies =
        entry->builtin && equal(entry->builtin, "mul") && !first_argument(entry, ONLY(ROLE_TARGET));
    RecordList fields = set_list(record, "FIELDS");
    FOR_EACH (field, entry->fields) {
        Record member = new_record(&fields);
        set_text(&member, "FIELD", field->name);
        set_text(
            &member, "COMPUTED",
            format(multiplies ? "opgen::product_t<%s>" : "%s", type_in_code(entry, field->type)));
        set_flag(&member, "IS_FIRST", fields.count == 0);
        set_code(&member, entry, field->identity);
        add_record(&fields, member);
    }
    set_flag(record, "HAS_ONE_FIELD", entry->fields.count == 1);
}

static const Group targets = {"stored_targets", ONLY(ROLE_TARGET), .is_as_stored = true};

void describe_state(Record *record, const Entry *entry) {
    const Argument *input = first_argument(entry, ONLY(ROLE_IN));
    Span combine = entry->builtin ? (Span){0} : entry->clauses[CLAUSE_COMBINE];
    describe_fields(record, entry);
    set_text(record, "BUILTIN", entry->builtin ? entry->builtin : "none");
    set_text(record, "FIRST_INPUT", input ? input->name : "");
    const Group *stored = first_argument(entry, ONLY(ROLE_TARGET)) ? &targets : NULL;
    describe_groups(record, entry, (Groups){{&inputs, &outputs, &constants, stored}});
    describe_formula(record, entry,
                     (Function){"LOAD", entry->clauses[CLAUSE_LOAD], "", {{&inputs, &constants}}});
    describe_formula(record, entry, (Function){"COMBINE", combine, "a b", {{&constants}}});
}

void describe_fold(Record *record, const Entry *entry, Groups stored) {
    describe_state(record, entry);
    describe_segments(record, entry);
    set_flag(record, "HAS_STATE", has_clause(entry, CLAUSE_STATE));
    set_text(record, "FIRST_OUTPUT", assigned_name(entry, first_argument(entry, WRITTEN_ROLES)));
    describe_statements(record, entry, (Function){"IDENTITY", {0}, "", {{&constants}}});
    describe_statements(record, entry, (Function){"STORE", entry->assignments, "acc", stored});
}
