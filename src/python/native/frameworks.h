// The members of a Framework of _framework.py, read once.
#pragma once

#include <Python.h>

#include <dlpack/dlpack.h>
#include <stdbool.h>

#define FRAMEWORK_MEMBERS(X)                                                                       \
    X(exchange)                                                                                    \
    X(has_streams)                                                                                 \
    X(is_immutable)                                                                                \
    X(watchers)                                                                                    \
    X(screens)                                                                                     \
    X(gradient_screen)                                                                             \
    X(vet)                                                                                         \
    X(vet_atomics)                                                                                 \
    X(storage_offset)                                                                              \
    X(export)                                                                                      \
    X(stream)                                                                                      \
    X(keeps_stream)                                                                                \
    X(note_written)                                                                                \
    X(empty_like)

typedef struct Framework {
    struct Framework *next;
    PyObject *object;
#define DECLARE(member) PyObject *member;
    FRAMEWORK_MEMBERS(DECLARE)
#undef DECLARE
    const DLPackExchangeAPI *api; // from `exchange`, or NULL
} Framework;

// NULL if it is not a type of array, and then an exception may say why.
const Framework *framework_of(PyTypeObject *type);

// The forms of a test that _framework.py describes, and a tuple of them. `array` is NULL for those
// that take none. They return -1 on an error.
int holds(PyObject *test, PyObject *array);
int any_holds(PyObject *tests, PyObject *array);

// Looks up one of the package's own functions, unless `*function` has it already.
bool find_function(PyObject **function, const char *module, const char *name);
