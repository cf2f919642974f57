#include "instance.h"

Instances instances_over(const Type *axis, Types types) {
    Instances instances = {0};
    FOR_EACH (type, types) {
        Instance instance = {0};
        PUSH(instance, ((Binding){axis, *type}));
        PUSH(instances, instance);
    }
    return instances;
}

static int compare(Instance a, Instance b) {
    for (int at = 0; at < a.count && at < b.count; at++)
        if (a.items[at].type != b.items[at].type)
            return a.items[at].type < b.items[at].type ? -1 : 1;
    return a.count - b.count;
}

bool has_instance(Instances instances, Instance instance) {
    FOR_EACH (known, instances)
        if (compare(*known, instance) == 0)
            return true;
    return false;
}

void add_instance(Instances *instances, Instance instance) {
    if (has_instance(*instances, instance))
        return;
    PUSH(*instances, instance);
    Instance *at = instances->items + instances->count - 1;
    for (; at > instances->items && compare(at[-1], instance) > 0; at--)
        at[0] = at[-1];
    *at = instance;
}

const char *instance_name(Instance instance, const char *separator) {
    Strings names = {0};
    FOR_EACH (binding, instance)
        PUSH(names, binding->type->name);
    return join(names, separator);
}

const Type *bound(const Type *type, Instance instance) {
    FOR_EACH (binding, instance)
        if (binding->axis == type)
            return binding->type;
    return type;
}

Types types_of(const Type *type, Instances instances) {
    Types types = {0};
    FOR_EACH (instance, instances)
        add_type(&types, bound(type, *instance));
    return types;
}
