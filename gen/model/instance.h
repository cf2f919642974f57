// An instance is one combination of an entry's axes, and gets its own kernels.
#pragma once

#include "types.h"

#include <stdint.h>

typedef struct {
    const char *name;
    Place place;
    Span declared; // the C++ type of a value axis, and {0} for one of types
    // What arguments call an axis of opgen's types, or how callers pass a value axis. The axes of
    // INSTANCES have none.
    const Type *type;
    bool is_promoted; // as in promote(U)
    int each;         // the number of its clause, which those that move together share
    bool follows_key; // so that `find` and `visit` do not take it
} Axis;

typedef LIST(const Axis *) Axes;

// The second field of an operator's entry.
extern const Axis t_axis;

typedef struct {
    const Type *type; // if it is one of opgen's
    Span words;       // of any other
    const char *key;  // which equal values share
    bool is_number;
    int64_t number;
} Value;

typedef struct {
    const Axis *axis;
    const Value *value;
} Binding;

// A binding for each axis, in the entry's order.
typedef LIST(Binding) Instance;

// Each once, in the order of their types and then of their values.
typedef LIST(Instance) Instances;

// The words that a condition may use: axes, and the values that are listed for those.
typedef struct {
    Axes axes;
    LIST(const Value *) values;
} Vocabulary;

bool has_values(const Axis *axis);
const Axis *find_axis(Axes axes, const char *name);

// One of opgen's types, or an axis of those. Reports its own error.
bool parse_type(Span words, Axes axes, const Type **type);

const Value *value_of_type(const Type *type);
const char *value_spelling(const Value *value);

Instances instances_over_t(Types types);
void add_instance(Instances *instances, Instance instance);
bool has_instance(Instances instances, Instance instance);
bool have_same_types(Instance a, Instance b);

// As in "f16, 64", and the same for its types alone, less a promoted one that is T.
const char *instance_name(Instance instance, const char *separator);
const char *types_name(Instance instance, const char *separator);

// NULL if the instance has no such axis.
const Value *value_in(Instance instance, const char *axis);

// The type itself or, if it is an axis, what that stands for: in one instance, or in any.
const Type *bound(const Type *type, Instance instance);
Types types_of(const Type *type, Instances instances);
