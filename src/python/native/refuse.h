// Exceptions that name the operator and the argument. Each function returns false.
#pragma once

#include <Python.h>

#include <opgen/runtime.h>

enum { LIKE = -1 }; // in place of an argument's number

// The pattern is PyUnicode_FromFormat's.
bool refuse(PyObject *kind, const opgen_op *op, int arg, const char *pattern, ...);
bool refuse_type(const opgen_op *op, int arg, const char *wanted, PyObject *value);

// Replaces the exception that is set, which the pattern gets. With no `kind`, it keeps its own.
bool reword(PyObject *kind, const opgen_op *op, int arg, const char *pattern);
