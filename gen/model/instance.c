#include "instance.h"

#include "base/diagnostic.h"
#include "text/directives.h"

#include <string.h>

const Axis t_axis = {.name = "T", .type = &axis_t};

bool has_values(const Axis *axis) {
    return axis->declared.begin != NULL;
}

const Axis *find_axis(Axes axes, const char *name) {
    FOR_EACH (axis, axes)
        if (equal((*axis)->name, name))
            return *axis;
    return NULL;
}

bool parse_type(Span words, Axes axes, const Type **type) {
    const Axis *axis = length_of(words) == 1 ? find_axis(axes, words.begin->text) : NULL;
    if (!axis)
        return parse_element_type(words, type);
    *type = axis->type;
    return !has_values(axis) ||
           error_at(words.begin->place, "'%s' is an axis of values, and no type", axis->name);
}

const Value *value_of_type(const Type *type) {
    Value *value = allocate(sizeof *value);
    *value = (Value){.type = type, .key = type->name};
    return value;
}

const char *value_spelling(const Value *value) {
    return value->type ? value->type->name : spelling_of(value->words);
}

// ---- Sets of instances --------------------------------------------------------------------------

Instances instances_over_t(Types types) {
    Instances instances = {0};
    FOR_EACH (type, types) {
        Instance instance = {0};
        PUSH(instance, ((Binding){&t_axis, value_of_type(*type)}));
        PUSH(instances, instance);
    }
    return instances;
}

static int compare_types(Instance a, Instance b) {
    for (int at = 0; at < a.count && at < b.count; at++)
        if (a.items[at].value->type != b.items[at].value->type)
            return compare_type_order(a.items[at].value->type, b.items[at].value->type);
    return a.count - b.count;
}

static int compare_values(const Value *a, const Value *b) {
    if (a->is_number && b->is_number)
        return (a->number > b->number) - (a->number < b->number);
    return a->is_number != b->is_number ? b->is_number - a->is_number : strcmp(a->key, b->key);
}

static int compare(Instance a, Instance b) {
    int order = compare_types(a, b);
    for (int at = 0; at < a.count && order == 0; at++)
        order = compare_values(a.items[at].value, b.items[at].value);
    return order;
}

// Of the first that does not come before it.
static int position_of(Instances instances, Instance instance) {
    int low = 0;
    for (int high = instances.count; low < high;) {
        int middle = low + (high - low) / 2;
        if (compare(instances.items[middle], instance) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool has_instance(Instances instances, Instance instance) {
    int at = position_of(instances, instance);
    return at < instances.count && compare(instances.items[at], instance) == 0;
}

void add_instance(Instances *instances, Instance instance) {
    if (has_instance(*instances, instance))
        return;
    int at = position_of(*instances, instance);
    PUSH(*instances, instance);
    Instance *place = instances->items + at;
    memmove(place + 1, place, (instances->count - 1 - at) * sizeof *place);
    *place = instance;
}

bool have_same_types(Instance a, Instance b) {
    return compare_types(a, b) == 0;
}

// ---- What one instance says ---------------------------------------------------------------------

const char *instance_name(Instance instance, const char *separator) {
    Strings names = {0};
    FOR_EACH (binding, instance)
        PUSH(names, value_spelling(binding->value));
    return join(names, separator);
}

const char *types_name(Instance instance, const char *separator) {
    Instance types = {0};
    FOR_EACH (binding, instance)
        if (binding->value->type &&
            !(binding->axis->is_promoted && binding->value->type == bound(&axis_t, instance)))
            PUSH(types, *binding);
    return instance_name(types, separator);
}

const Value *value_in(Instance instance, const char *axis) {
    FOR_EACH (binding, instance)
        if (equal(binding->axis->name, axis))
            return binding->value;
    return NULL;
}

const Type *bound(const Type *type, Instance instance) {
    return type && type->is_axis ? value_in(instance, type->name)->type : type;
}

Types types_of(const Type *type, Instances instances) {
    Types types = {0};
    FOR_EACH (instance, instances)
        add_type(&types, bound(type, *instance));
    return types;
}
