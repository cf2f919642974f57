// Python's arrays, numbers and lists, as the argument lists of opgen_call.
#pragma once

#include "frameworks.h"
#include "refuse.h"

typedef struct {
    DLTensor tensor;
    PyObject *array, *capsule; // they keep the tensor alive; either may be NULL
    union {
        int64_t length; // of an opaque value
        opgen_c128 number;
    };
} Slot;

// Start with the first three members, and the rest zero.
typedef struct {
    const opgen_op *op;
    bool outs_are_new; // so that even an immutable framework's may be written
    unsigned omitted;  // a bit for each of those, in their own order, that is not wanted

    bool is_batch;
    Py_ssize_t lists;
    opgen_arg *args;
    Slot *slots; // one for each of `args`, and then one for `like`
    Py_ssize_t used;
    const Slot *first; // array, which says where the call runs; or NULL

    const Framework *framework;
    bool is_watched; // so that every array must be vetted
} Arguments;

// Enough for one list, so that a plain call needs no heap.
typedef struct {
    opgen_arg args[OPGEN_MAX_ARGS];
    Slot slots[OPGEN_MAX_ARGS + 1];
} Room;

static inline bool is_written(const opgen_op *op, int arg) {
    return arg != LIKE && opgen_roles[op->args[arg].role].is_written;
}

// Whether it folds to one value, which all the lists of a batch share.
static inline bool is_single_output(const opgen_op *op, int arg) {
    return op->folded >> arg & 1 && op->like[arg] == OPGEN_LIKE_NONE;
}

// `given` and `outs` are tuples. With `outs` NULL, the `out` arguments are left as zeros. `like`
// is one more array, or None. Returns false with an exception set, or with none if an array
// requires a gradient.
bool bind_arguments(Arguments *bound, Room *room, PyObject *given, PyObject *outs, PyObject *like);
void release_arguments(Arguments *bound, const Room *room);

// numbers.c
bool bind_number(const opgen_op *op, int arg, PyObject *value, Slot *slot, opgen_arg *packed);

// arrays.c. The second tells the framework, after the call, which of its arrays have changed.
bool bind_array(Arguments *bound, int arg, PyObject *array, Slot *slot);
bool note_written(const Arguments *bound);
