#include "refuse.h"

bool check(opgen_status status) {
    if (status != OPGEN_OK)
        PyErr_Format(status == OPGEN_ERROR_TYPE     ? PyExc_TypeError
                     : status == OPGEN_ERROR_VALUE  ? PyExc_ValueError
                     : status == OPGEN_ERROR_MEMORY ? PyExc_MemoryError
                                                    : PyExc_RuntimeError,
                     "%s", opgen_last_error());
    return status == OPGEN_OK;
}

bool refuse(PyObject *kind, const opgen_op *op, int arg, const char *pattern, ...) {
    va_list values;
    va_start(values, pattern);
    PyObject *cause = PyUnicode_FromFormatV(pattern, values);
    va_end(values);
    if (cause)
        PyErr_Format(kind, "%s: '%s' %U", op->name, arg == LIKE ? "like" : op->args[arg].name,
                     cause);
    Py_XDECREF(cause);
    return false;
}

bool refuse_type(const opgen_op *op, int arg, const char *wanted, PyObject *value) {
    PyObject *name = PyType_GetName(Py_TYPE(value));
    if (name)
        refuse(PyExc_TypeError, op, arg, "must be %s, not %U", wanted, name);
    Py_XDECREF(name);
    return false;
}

bool reword(PyObject *kind, const opgen_op *op, int arg, const char *pattern) {
    if (!PyErr_ExceptionMatches(PyExc_Exception) || PyErr_ExceptionMatches(PyExc_MemoryError))
        return false;
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    refuse(kind ? kind : type, op, arg, pattern, error);
    Py_XDECREF(type), Py_XDECREF(error), Py_XDECREF(traceback);
    return false;
}

static PyObject *declined;       // the type
static PyObject *wants_gradient; // the usual one in training, and so made only once

PyObject *reason_to_decline(void) {
    if (!PyErr_Occurred())
        return Py_NewRef(wants_gradient);
    if (!PyErr_ExceptionMatches(PyExc_Exception))
        return NULL;
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    if (traceback)
        PyException_SetTraceback(error, traceback);
    Py_XDECREF(type), Py_XDECREF(traceback);
    return PyObject_CallFunction(declined, "((N))", error);
}

bool add_reasons_to_decline(PyObject *module) {
    declined = PyObject_CallFunction((PyObject *)&PyType_Type, "s(O){}", "Declined", &PyList_Type);
    wants_gradient = declined ? PyObject_CallFunction(declined, "((O))", Py_None) : NULL;
    return wants_gradient && PyModule_AddObjectRef(module, "Declined", declined) == 0 &&
           PyModule_AddObjectRef(module, "WANTS_GRADIENT", wants_gradient) == 0;
}
