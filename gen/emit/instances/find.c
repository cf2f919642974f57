#include "find.h"

#include "model/substitute.h"
#include "text/code.h"
#include "text/declaration.h"
#include "text/scopes.h"

// The first use of an axis in a function's result or parameters, or NULL.
static const Token *use_in_signature(const Declaration *declaration, const Axis *axis) {
    const Span parts[] = {declaration->result, declaration->parameters};
    for (const Span *part = parts; part < parts + COUNT_OF(parts); part++) {
        const Token *use = next_unqualified(*part, part->begin, axis->name);
        if (use < part->end)
            return use;
    }
    return NULL;
}

// `find` takes the axes of the signature as template arguments, and `visit` takes all as keys.
typedef enum { IN_SIGNATURE = 1, ELSEWHERE = 2, FOLLOWS_KEY = 4 } Whereabouts;

static void add_axes(RecordList *list, Instance sample, const Declaration *signature,
                     unsigned wanted) {
    FOR_EACH (binding, sample) {
        const Axis *axis = binding->axis;
        const Token *use = use_in_signature(signature, axis);
        if (!(wanted & (use ? IN_SIGNATURE : ELSEWHERE)) ||
            (axis->follows_key && !(wanted & FOLLOWS_KEY)))
            continue;
        Record item = new_record(list);
        set_text(&item, "AXIS", axis->name);
        set_word(&item, "SORT",
                 has_values(axis)          ? "value"
                 : use && is(use + 1, "<") ? "template"
                                           : "type");
        set_text(&item, "DECLARED", spelling_of(axis->declared));
        set_text(&item, "VALUE", substitute_for(binding, sample));
        add_record(list, item);
    }
}

static void describe_axes(Record *record, Instance sample, const Declaration *signature) {
    static const struct {
        const char *field;
        unsigned first, then;
    } lists[] = {
        {"MEMBERS", IN_SIGNATURE | ELSEWHERE | FOLLOWS_KEY, 0},
        {"IN_SIGNATURE", IN_SIGNATURE | FOLLOWS_KEY, 0},
        {"FIND_KEYS", ELSEWHERE, 0},
        {"VISIT_KEYS", IN_SIGNATURE | ELSEWHERE, 0},
        {"SORT_KEYS", ELSEWHERE, IN_SIGNATURE}, // so that one order serves both
    };
    for (int at = 0; at < COUNT_OF(lists); at++) {
        RecordList list = set_list(record, lists[at].field);
        add_axes(&list, sample, signature, lists[at].first);
        add_axes(&list, sample, signature, lists[at].then);
    }
}

static const char *combination_of(Instance instance) {
    Strings members = {0};
    FOR_EACH (binding, instance) {
        const char *value = substitute_for(binding, instance);
        const char *spelling = c_string_literal(value_spelling(binding->value));
        PUSH(members, !has_values(binding->axis) ? spelling
                      : binding->value->is_number
                          ? value
                          : format("opgen::instances::shown<%s>(%s)", value, spelling));
    }
    return format("    {%s},\n", join(members, ", "));
}

// Instances have one signature if their pointers have one type, and the axes in that the same
// values.
typedef struct {
    RecordList list;
    Map numbers;
} Signatures;

static const char *signature_of(Signatures *all, Instance instance, const Declaration *general,
                                const char *pointer) {
    Text values = {0};
    FOR_EACH (binding, instance)
        if (use_in_signature(general, binding->axis))
            append_format(&values, "%s, ", substitute_for(binding, instance));
    const char *key = format("%s%s", pointer, string_of(values)),
               *number = map_get(&all->numbers, key);
    if (number)
        return number;
    map_put(&all->numbers, key, (void *)(number = format("%d", all->list.count)));
    Record record = new_record(&all->list);
    set_text(&record, "NUMBER", number);
    set_text(&record, "POINTER", pointer);
    set_text(&record, "VALUES", string_of(values));
    add_record(&all->list, record);
    return number;
}

void describe_search(Record *record, const Operator *op) {
    Declaration general = read_declaration(first_entry(op)->body);
    const char *result = spelling_of(general.result);
    bool has_pointers = *result && !equal(result, "auto");
    Signatures signatures = {.list = set_list(record, "SIGNATURES")};
    Text combinations = {0}, pointers = {0};
    FOR_EACH (instance, op->instances) {
        append(&combinations, combination_of(*instance));
        if (!has_pointers)
            continue;
        Declaration own = read_declaration(with_values(entry_for(op, *instance)->body, *instance));
        const char *pointer =
            format("auto (*)%s -> %s", spelling_of(own.parameters), spelling_of(own.result));
        append_format(&pointers,
                      "            {%s, opgen_erased(static_cast<opgen_pointer<%s>>(&%s%s))},\n",
                      signature_of(&signatures, *instance, &general, pointer), pointer,
                      is(own.name.begin, ":") ? "" : "::", spelling_of(own.name));
    }
    describe_axes(record, first_entry(op)->sample, &general);
    set_flag(record, "IS_EMPTY", op->instances.count == 0);
    set_flag(record, "HAS_POINTERS", has_pointers);
    set_text(record, "RESULT", result);
    set_text(record, "PARAMETERS", spelling_of(general.parameters));
    set_text(record, "COMBINATIONS", string_of(combinations));
    set_text(record, "POINTERS", string_of(pointers));
}
