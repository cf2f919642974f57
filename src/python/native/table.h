// A library's dispatch table, and opgen's own tables, as tuples. _native.pyi describes them.
#pragma once

#include <Python.h>

PyObject *read_types(PyObject *module, PyObject *nothing);
PyObject *read_library(PyObject *module, PyObject *address);
PyObject *shape_rules(PyObject *module, PyObject *arguments);
