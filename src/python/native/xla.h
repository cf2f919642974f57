// One handler, by which XLA calls any operator on its own stream. _native.pyi describes these.
#pragma once

#include <Python.h>

PyObject *xla_handlers(PyObject *module, PyObject *nothing);
PyObject *offer_to_xla(PyObject *module, PyObject *arguments);
