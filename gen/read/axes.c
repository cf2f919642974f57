#include "axes.h"

#include "base/diagnostic.h"
#include "expression.h"
#include "model/names.h"
#include "text/code.h"
#include "text/directives.h"

// One `each`: axes that move together, and their rows of values.
typedef struct {
    Axes axes;
    Instances rows;
    Map keys;
    bool are_spelt;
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
    *axis = (Axis){name->text, name->place, .type = NULL};
    if (name > head.begin && !is_one_of(head.begin->text, "class typename template"))
        axis->declared = (Span){head.begin, name};
    PUSH(entry->axes, axis);
    PUSH(each->axes, axis);
    if (!each->are_spelt && !has_values(axis))
        axis->type = new_axis_type(axis->name);
    return each->are_spelt || !has_values(axis) || find_carrier(axis);
}

// ---- Their values -------------------------------------------------------------------------------

static const Value *spelt_value(Span words, const Axis *axis) {
    Value *value = allocate(sizeof *value);
    value->words = words;
    value->is_number = has_values(axis) && is_constant(words, &value->number);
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

static bool add_tuple(Spans members, Place place, Each *each) {
    if (members.count != each->axes.count)
        return error_at(place, "expected %d values in parentheses, one for each axis",
                        each->axes.count);
    Instance row = {0};
    FOR_EACH (member, members) {
        const Axis *axis = each->axes.items[row.count];
        const Type *type = NULL;
        if (length_of(*member) == 0)
            return error_at(place, "expected a value for '%s'", axis->name);
        if (is_of_elements(axis) && !parse_type(*member, (Axes){0}, &type))
            return false;
        if (type && type->is_axis)
            return error_at(place, "'%s' takes types, and T is an axis", axis->name);
        PUSH(row, ((Binding){axis, type ? value_of_type(type) : spelt_value(*member, axis)}));
    }
    return add_row(each, row, place);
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

static bool filter(Instances *instances, Span condition, const Vocabulary *vocabulary) {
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
    return kept.count > 0 || error_at(condition.begin->place, "where(...) leaves no combination");
}

bool cross_with_axes(Entry *entry, AxisClauses clauses, bool are_spelt) {
    if (clauses.each.count == 0)
        return clauses.where.count == 0 || error_at(clauses.where.items->begin->place,
                                                    "where(...) needs an each(...) before it");
    Eaches eaches = {0};
    FOR_EACH (contents, clauses.each) {
        Each each = {.are_spelt = are_spelt};
        if (!parse_each(*contents, entry, &each))
            return false;
        PUSH(eaches, each);
    }
    if (!check_count(entry, eaches))
        return false;
    Vocabulary vocabulary = {0};
    Instances all = entry->instances;
    add_words(&vocabulary, all);
    FOR_EACH (each, eaches) {
        add_words(&vocabulary, each->rows);
        all = crossed(all, each->rows);
    }
    FOR_EACH (condition, clauses.where)
        if (!filter(&all, *condition, &vocabulary))
            return false;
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
    return true;
}
