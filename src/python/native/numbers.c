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

// float() would drop the imaginary part of NumPy's, and only some of those are Python's too.
static bool is_complex(PyObject *value) {
    PyObject *numbers = PyImport_ImportModule("numbers");
    PyObject *wide = numbers ? PyObject_GetAttrString(numbers, "Complex") : NULL;
    PyObject *real = wide ? PyObject_GetAttrString(numbers, "Real") : NULL;
    bool found = real && PyObject_IsInstance(value, wide) > 0 && !PyObject_IsInstance(value, real);
    Py_XDECREF(numbers), Py_XDECREF(wide), Py_XDECREF(real);
    return found;
}

static opgen_arg complex_arg(PyObject *value, opgen_c128 *room) {
    PyObject *plain = PyObject_CallFunctionObjArgs((PyObject *)&PyComplex_Type, value, NULL);
    if (plain)
        *room = (opgen_c128){PyComplex_RealAsDouble(plain), PyComplex_ImagAsDouble(plain)};
    Py_XDECREF(plain);
    return opgen_arg_complex(room);
}

bool bind_number(const opgen_op *op, int arg, PyObject *value, Slot *slot, opgen_arg *packed) {
    // float() would take a tensor, wait for the GPU, and drop its gradient.
    bool is_plain = PyFloat_Check(value) || PyLong_Check(value);
    if (!is_plain && (PyObject_HasAttrString(value, "__dlpack__") || !PyNumber_Check(value)))
        return refuse_type(op, arg, "a number", value);
    if (PyIndex_Check(value)) {
        PyObject *integer = PyNumber_Index(value);
        if (integer)
            *packed = integer_arg(integer);
        Py_XDECREF(integer);
    } else if (!is_plain && is_complex(value)) {
        *packed = complex_arg(value, &slot->number);
    } else {
        *packed = opgen_arg_float(PyFloat_AsDouble(value));
    }
    if (!PyErr_Occurred())
        return true;
    bool is_too_large = PyErr_ExceptionMatches(PyExc_OverflowError);
    return reword(is_too_large ? PyExc_ValueError : PyExc_TypeError, op, arg, "is unusable: %S");
}
