// What is compiled after a library is built. _native.pyi describes the module's functions.
#pragma once

#include "arguments.h"

// After OPGEN_ERROR_NOT_COMPILED: has _build/lazy.py compile all that the lists lack.
bool compile_launchers(const Arguments *bound, const opgen_options *options, bool on_gpu);

PyObject *compile_launcher(PyObject *module, PyObject *arguments);
PyObject *open_program(PyObject *module, PyObject *arguments);
PyObject *program_digest(PyObject *module, PyObject *address);
PyObject *compile_kernels(PyObject *module, PyObject *arguments);
PyObject *suggest_nvrtc(PyObject *module, PyObject *paths);
PyObject *nvrtc_version(PyObject *module, PyObject *nothing);
