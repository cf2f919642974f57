#include "axes.h"

#include "base/diagnostic.h"
#include "model/expression.h"
#include "model/names.h"
#include "text/code.h"
#include "text/directives.h"
#include "text/lex.h"

#include <string.h>

// One `each`: axes that move together, and their rows of values.
typedef struct {
    Axes axes;
    Instances rows;
    Map keys;
    bool are_spelt;
    int number;
} Each;

typedef LIST(Each) Eaches;

bool take_axis_clause(Span clause, AxisClauses *clauses) {
    if (!is_call(clause) || !is_one_of(clause.begin->text, "each where"))
        return false;
    Spans *own = is(clause.begin, "each") ? &clauses->each : &clauses->where;
    PUSH(*own, inside((Span){clause.begin + 1, clause.end}));
    return true;
}

// ---- The axes -----------------------------------------------------------------------------------

// An enumerator is passed as its number.
static bool find_carrier(Axis *axis) {
    const Type *named = type_spelt(axis->declared);
    axis->type = named ? named : find_type("i64");
    if (opgen_is_real(axis->type->class) || opgen_is_compound(axis->type->class) ||
        is(axis->declared.begin, "auto"))
        return error_at(axis->place,
                        "'%s' is a value axis, so its type is an integer, bool or enum",
                        axis->name);
    return true;
}

static bool add_axis(Span head, Entry *entry, Each *each) {
    if (length_of(head) == 0 || head.end[-1].kind != TOKEN_WORD)
        return error_at(head.begin->place,
                        "expected an axis, as in each(U, f16, f32) or each(int N, 2, 3)");
    const Token *name = head.end - 1;
    if (find_axis(entry->axes, name->text) || (!each->are_spelt && is(name, t_axis.name)))
        return error_at(name->place, "there are two axes named '%s'", name->text);
    if (!check_axis_name(name, each->are_spelt))
        return false;
    if (entry->axes.count == MAX_AXES)
        return error_at(name->place, "an entry has at most %d further axes", MAX_AXES);
    Axis *axis = allocate(sizeof *axis);
    *axis = (Axis){name->text, name->place, .each = each->number};
    if (name > head.begin && !is_one_of(head.begin->text, "class typename template"))
        axis->declared = (Span){head.begin, name};
    PUSH(entry->axes, axis);
    PUSH(each->axes, axis);
    if (!each->are_spelt && !has_values(axis))
        axis->type = new_axis_type(axis->name);
    return each->are_spelt || !has_values(axis) || find_carrier(axis);
}

// ---- Their values -------------------------------------------------------------------------------

static bool may_be_number(Span words, const Axis *axis) {
    return has_values(axis) || words.begin->kind != TOKEN_WORD;
}

static const Value *spelt_value(Span words, const Axis *axis) {
    Value *value = allocate(sizeof *value);
    value->words = words;
    value->is_number = may_be_number(words, axis) && is_constant(words, &value->number);
    value->key = value->is_number ? format("%lld", (long long)value->number) : joined(words, " ");
    return value;
}

static bool add_row(Each *each, Instance row, Place place) {
    Strings keys = {0};
    FOR_EACH (binding, row)
        PUSH(keys, binding->value->key);
    if (map_get(&each->keys, join(keys, ", ")))
        return error_at(place, "each(...) lists '%s' twice", instance_name(row, ", "));
    map_put(&each->keys, join(keys, ", "), each);
    PUSH(each->rows, row);
    return true;
}

static bool is_of_elements(const Axis *axis) {
    return axis->type && axis->type->is_axis;
}

static Instances crossed(Instances left, Instances right) {
    Instances all = {0};
    FOR_EACH (first, left)
        FOR_EACH (second, right) {
            Instance both = {allocate((first->count + second->count) * sizeof(Binding)), 0};
            FOR_EACH (binding, *first)
                both.items[both.count++] = *binding;
            FOR_EACH (binding, *second)
                both.items[both.count++] = *binding;
            PUSH(all, both);
        }
    return all;
}

static void add_choice(Instances *choices, const Axis *axis, const Value *value) {
    Instance one = {0};
    PUSH(one, ((Binding){axis, value}));
    PUSH(*choices, one);
}

// By its text, since 1...16 is one token. A type such as void(int, ...) is no range.
static bool is_range(Span words, const Axis *axis) {
    return may_be_number(words, axis) && strstr(spelling_of(words), "...");
}

static bool add_range(Span words, const Axis *axis, Instances *choices) {
    const char *text = spelling_of(words), *dots = strstr(text, "...");
    Place place = words.begin->place;
    int64_t first, last, span;
    if (!is_constant(tokens_of(substring(text, dots), place), &first) ||
        !is_constant(tokens_of(dots + 3, place), &last) || last < first)
        return error_at(place, "a range goes up from one integer to another, as 1 ... 16 does");
    if (__builtin_sub_overflow(last, first, &span) || span >= MAX_COMBINATIONS)
        return error_at(place, "a range has at most %d values", MAX_COMBINATIONS);
    for (long long step = 0; step <= span; step++)
        add_choice(choices, axis,
                   spelt_value(tokens_of(format("%lld", first + step), place), axis));
    return true;
}

// One value, or those of a range.
static bool read_member(Span words, const Axis *axis, Place place, Instances *choices) {
    const Type *type = NULL;
    if (length_of(words) == 0)
        return error_at(place, "expected a value for '%s'", axis->name);
    if (is_of_elements(axis) && !parse_type(words, (Axes){0}, &type))
        return false;
    if (type && type->is_axis)
        return error_at(place, "'%s' takes types, and T is an axis", axis->name);
    if (is_range(words, axis))
        return add_range(words, axis, choices);
    add_choice(choices, axis, type ? value_of_type(type) : spelt_value(words, axis));
    return true;
}

static bool add_tuple(Spans members, Place place, Each *each) {
    if (members.count != each->axes.count)
        return error_at(place, "expected %d values in parentheses, one for each axis",
                        each->axes.count);
    Instances rows = {0};
    PUSH(rows, (Instance){0});
    FOR_EACH (member, members) {
        Instances choices = {0};
        if (!read_member(*member, each->axes.items[member - members.items], place, &choices))
            return false;
        if (each->rows.count + (double)rows.count * choices.count > MAX_COMBINATIONS)
            return error_at(place, "each(...) has more than %d values", MAX_COMBINATIONS);
        rows = crossed(rows, choices);
    }
    FOR_EACH (row, rows)
        if (!add_row(each, *row, place))
            return false;
    return true;
}

static bool add_type_set(Span field, Each *each) {
    Types types = {0};
    if (!parse_type_set(field, &types))
        return false;
    FOR_EACH (type, types) {
        Instance row = {0};
        PUSH(row, ((Binding){each->axes.items[0], value_of_type(*type)}));
        if (!add_row(each, row, field.begin->place))
            return false;
    }
    return true;
}

static Spans members_of(Span field, bool is_tuple) {
    Spans one = {0};
    PUSH(one, field);
    return is_tuple && is_parenthesised(field) ? split_arguments(inside(field)) : one;
}

static bool parse_each(Span contents, Entry *entry, Each *each) {
    Spans fields = split_arguments(contents);
    if (fields.count < 2)
        return error_at(contents.begin->place, "each(...) takes an axis, and then its values");
    bool is_tuple = is_parenthesised(fields.items[0]) && length_of(fields.items[0]) > 2;
    Spans heads = members_of(fields.items[0], is_tuple);
    FOR_EACH (head, heads)
        if (!add_axis(*head, entry, each))
            return false;
    bool takes_sets = !is_tuple && each->axes.count == 1 && is_of_elements(each->axes.items[0]);
    for (const Span *field = fields.items + 1; field < fields.items + fields.count; field++)
        if (takes_sets ? !add_type_set(*field, each)
                       : !add_tuple(members_of(*field, is_tuple), field->begin->place, each))
            return false;
    return true;
}

// ---- Their combinations -------------------------------------------------------------------------

static bool check_count(const Entry *entry, Eaches eaches) {
    double count = entry->instances.count;
    FOR_EACH (each, eaches)
        count *= each->rows.count;
    return count <= MAX_COMBINATIONS ||
           error_at(entry->place,
                    "'%s' has %.0f combinations before any where(...), and the limit is %d",
                    entry->name, count, MAX_COMBINATIONS);
}

static void add_words(Vocabulary *vocabulary, Instances rows) {
    FOR_EACH (row, rows)
        FOR_EACH (binding, *row) {
            if (row == rows.items)
                PUSH(vocabulary->axes, binding->axis);
            PUSH(vocabulary->values, binding->value);
        }
}

bool keep_where(Instances *instances, Span condition, const Vocabulary *vocabulary) {
    const Expression *expression = parse_expression(condition, vocabulary);
    Instances kept = {0};
    FOR_EACH (instance, *instances) {
        int64_t holds;
        if (!expression || !evaluate(expression, *instance, &holds))
            return false;
        if (holds)
            PUSH(kept, *instance);
    }
    *instances = kept;
    return true;
}

static bool read_eaches(Entry *entry, Spans clauses, bool are_spelt, Eaches *eaches) {
    FOR_EACH (contents, clauses) {
        Each each = {.are_spelt = are_spelt, .number = eaches->count};
        if (!parse_each(*contents, entry, &each))
            return false;
        PUSH(*eaches, each);
    }
    return check_count(entry, *eaches);
}

bool cross_with_axes(Entry *entry, AxisClauses clauses, bool are_spelt) {
    if (clauses.each.count == 0 && clauses.where.count > 0)
        return error_at(clauses.where.items->begin->place,
                        "where(...) needs an each(...) before it");
    Eaches eaches = {0};
    if (!read_eaches(entry, clauses.each, are_spelt, &eaches))
        return false;
    Instances all = entry->instances;
    add_words(&entry->vocabulary, all);
    FOR_EACH (each, eaches) {
        add_words(&entry->vocabulary, each->rows);
        all = crossed(all, each->rows);
    }
    entry->sample = all.count ? all.items[0] : (Instance){0};
    FOR_EACH (condition, clauses.where) {
        if (!keep_where(&all, *condition, &entry->vocabulary))
            return false;
        if (all.count == 0 && !are_spelt)
            return error_at(condition->begin->place, "where(...) leaves no combination");
    }
    entry->listed = all;
    entry->instances = (Instances){0};
    FOR_EACH (instance, all)
        add_instance(&entry->instances, *instance);
    return true;
}

static void add_promoted(Instances *all, Instance instance, const Axis *axis, const Type *type) {
    Instance both = {0};
    FOR_EACH (binding, instance)
        PUSH(both, *binding);
    PUSH(both, ((Binding){axis, value_of_type(type)}));
    add_instance(all, both);
}

bool promote_integers(Entry *entry, Span name) {
    if (length_of(name) != 1)
        return error_at(name.begin->place, "promote(...) takes the name of a new axis, such as U");
    Each each = {0};
    if (!add_axis(name, entry, &each) || each.axes.count == 0)
        return false;
    Axis *axis = (Axis *)each.axes.items[0];
    axis->is_promoted = true;
    Instances all = {0};
    FOR_EACH (instance, entry->instances) {
        const Type *t = bound(&axis_t, *instance);
        add_promoted(&all, *instance, axis, t);
        if (t->class == OPGEN_CLASS_UNSIGNED)
            add_promoted(&all, *instance, axis, find_type("u64"));
        else if (t->class == OPGEN_CLASS_SIGNED || t->class == OPGEN_CLASS_BOOLEAN)
            add_promoted(&all, *instance, axis, find_type("i64"));
    }
    entry->instances = all;
    PUSH(entry->vocabulary.axes, axis);
    FOR_EACH (instance, all)
        PUSH(entry->vocabulary.values, value_in(*instance, axis->name));
    return true;
}
