// An instance is one combination of an entry's axes, and gets its own kernels and typed call.
#pragma once

#include "types.h"

typedef struct {
    const Type *axis, *type;
} Binding;

// A binding for each axis, in the entry's order.
typedef LIST(Binding) Instance;

// In the order of their types, and each once.
typedef LIST(Instance) Instances;

Instances instances_over(const Type *axis, Types types);
void add_instance(Instances *instances, Instance instance);
bool has_instance(Instances instances, Instance instance);

// The names of its types, as in "f16".
const char *instance_name(Instance instance, const char *separator);

// The type itself or, if it is an axis, what that stands for: in one instance, or in any.
const Type *bound(const Type *type, Instance instance);
Types types_of(const Type *type, Instances instances);
