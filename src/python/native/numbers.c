// A Python number as a scalar argument.
#include "arguments.h"

static opgen_arg integer_arg(PyObject *integer) {
    int overflow;
    long long value = PyLong_AsLongLongAndOverflow(integer, &overflow);
    if (!overflow)
        return opgen_arg_int(value);
    unsigned long long natural = PyLong_AsUnsignedLongLong(integer);
    if (!PyErr_Occurred())
        return opgen_arg_uint(natural);
    PyErr_Clear();
    double real = PyLong_AsDouble(integer); // no integer type holds it, and a float may
    return opgen_arg_float(real == -0x1p63 ? nextafter(real, -INFINITY) : real);
}

bool bind_number(const opgen_op *op, int arg, PyObject *value, opgen_arg *packed) {
    // float() would take a tensor, wait for the GPU, and drop its gradient.
    bool is_plain = PyFloat_Check(value) || PyLong_Check(value);
    if (!is_plain && (PyObject_HasAttrString(value, "__dlpack__") || !PyNumber_Check(value)))
        return refuse_type(op, arg, "a number", value);
    if (PyIndex_Check(value)) {
        PyObject *integer = PyNumber_Index(value);
        if (integer)
            *packed = integer_arg(integer);
        Py_XDECREF(integer);
    } else {
        *packed = opgen_arg_float(PyFloat_AsDouble(value));
    }
    if (!PyErr_Occurred())
        return true;
    bool is_too_large = PyErr_ExceptionMatches(PyExc_OverflowError);
    return reword(is_too_large ? PyExc_ValueError : PyExc_TypeError, op, arg, "is unusable: %S");
}
