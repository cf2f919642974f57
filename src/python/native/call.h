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

// end_call() must follow, even after a failure. With no `outs`, add_new_outputs() makes them.
bool begin_call(Call *call, PyObject *address, PyObject *given, PyObject *outs, PyObject *options);
bool find_queue(Call *call);
bool launch(Call *call);
PyObject *end_call(Call *call, PyObject *result);

// outputs.c. `shape` is None, or a tuple for the outputs that have a value for each element.
bool add_new_outputs(Call *call, PyObject *shape, bool keeps_axes);
PyObject *new_outputs(const Arguments *bound);

// Sets the options' axes from a tuple. `call` must have its operator.
bool read_axes(Call *call, PyObject *axes);
