// One call from Python, on its way to opgen_call. What returns false has set an exception.
#pragma once

#include "arguments.h"
#include "queues.h"

typedef struct {
    Arguments bound;
    opgen_options options;
    Lease *lease;
    int axes[OPGEN_MAX_RANK];
    Room room;
} Call;

// end_call() must follow, even after a failure. With no `outs`, those are left unbound.
bool begin_call(Call *call, PyObject *address, PyObject *given, PyObject *outs, PyObject *options);
bool find_queue(Call *call);
bool launch(Call *call);
PyObject *end_call(Call *call, PyObject *result);

// The arguments of run_into_new(). `shape` is None, or a tuple for the outputs that have a value
// for each element.
typedef struct {
    PyObject *address, *given, *options, *shape, *keepdims;
} NewCall;

// outputs.c. The first begins the call, and returns its outputs. Where it returns NULL with no
// exception set, an array requires a gradient.
PyObject *launch_into_new(Call *call, const NewCall *wanted);
PyObject *tuple_of_shape(int rank, const int64_t *extents);

// Sets the options' axes from a tuple. `call` must have its operator.
bool read_axes(Call *call, PyObject *axes);
