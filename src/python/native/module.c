// opgen._native: the part of a call that would be too slow in Python. _native.pyi describes it.
#include "call.h"
#include "table.h"

static bool has_count(Py_ssize_t count, Py_ssize_t wanted) {
    return count == wanted || PyErr_Format(PyExc_TypeError, "expected %zd arguments", wanted);
}

static PyObject *run(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module;
    if (!has_count(count, 4))
        return NULL;
    Call call;
    bool is_done = begin_call(&call, given[0], given[1], given[2], given[3]) && launch(&call);
    return end_call(&call, is_done ? Py_NewRef(Py_None) : NULL);
}

static PyObject *run_into_new(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module;
    if (!has_count(count, 5))
        return NULL;
    Call call;
    bool is_done = begin_call(&call, given[0], given[1], NULL, given[2]) &&
                   add_new_outputs(&call, given[3], given[4] == Py_True) && launch(&call);
    return end_call(&call, is_done ? new_outputs(&call.bound) : NULL);
}

PyMODINIT_FUNC PyInit__native(void) { // NOLINT(bugprone-reserved-identifier)
    static PyMethodDef functions[] = {
        {"run", (PyCFunction)(void (*)(void))run, METH_FASTCALL, NULL},
        {"run_into_new", (PyCFunction)(void (*)(void))run_into_new, METH_FASTCALL, NULL},
        {"read_types", read_types, METH_NOARGS, NULL},
        {"read_library", read_library, METH_O, NULL},
        {0},
    };
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "opgen._native", .m_size = -1,
                                 .m_methods = functions};
    return PyModule_Create(&module);
}
