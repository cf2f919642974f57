// opgen.measure. A call is made as usual, and its launch is then repeated against the clock.
#pragma once

#include "call.h"

// Whether this thread is within measure_call(), and has not launched yet.
bool is_measuring(void);
bool measure_launch(const Call *call);

PyObject *measure_call(PyObject *module, PyObject *arguments);
