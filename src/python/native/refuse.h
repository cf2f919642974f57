// Exceptions that name the operator and the argument. Each returns false once one is set.
#pragma once

#include <Python.h>

#include <opgen/tables.h>

enum { LIKE = -1 }; // in place of an argument's number

// Whether a function of opgen's succeeded. If not, its last error becomes the exception.
bool check(opgen_status status);

// The pattern is PyUnicode_FromFormat's.
bool refuse(PyObject *kind, const opgen_op *op, int arg, const char *pattern, ...);
bool refuse_type(const opgen_op *op, int arg, const char *wanted, PyObject *value);

// Replaces the exception that is set, which the pattern gets. With no `kind`, it keeps its own.
bool reword(PyObject *kind, const opgen_op *op, int arg, const char *pattern);

// Why a call was not made, for _dispatch.py to act on: the exception that is set, in a Declined, or
// else WANTS_GRADIENT. The second adds those two names to the module.
PyObject *reason_to_decline(void);
bool add_reasons_to_decline(PyObject *module);
