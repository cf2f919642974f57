// opgen._native: the part of a call that would be too slow in Python. _native.pyi describes it.
#include "call.h"
#include "lazy.h"
#include "measure.h"
#include "table.h"
#include "xla.h"

static bool has_count(Py_ssize_t count, Py_ssize_t wanted) {
    return count == wanted || PyErr_Format(PyExc_TypeError, "expected %zd arguments", wanted);
}

static PyObject *declined;       // the type
static PyObject *wants_gradient; // the usual one in training, and so made only once

// Why a call was not made, for _dispatch.py to act on.
static PyObject *reason(void) {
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

static PyObject *run(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module;
    if (!has_count(count, 4))
        return NULL;
    Call call;
    bool is_done = begin_call(&call, given[0], given[1], given[2], given[3]) && launch(&call);
    end_call(&call, NULL);
    return is_done ? Py_NewRef(Py_None) : reason();
}

static PyObject *run_into_new(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module;
    if (!has_count(count, 5))
        return NULL;
    Call call;
    bool is_done = begin_call(&call, given[0], given[1], NULL, given[2]) &&
                   add_new_outputs(&call, given[3], given[4] == Py_True) && launch(&call);
    PyObject *made = end_call(&call, is_done ? new_outputs(&call.bound) : NULL);
    return is_done ? made : reason();
}

static PyObject *sync_all(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    PyThreadState *thread = PyEval_SaveThread();
    opgen_status status = sync_devices();
    PyEval_RestoreThread(thread);
    return check(status) ? Py_NewRef(Py_None) : NULL;
}

PyMODINIT_FUNC PyInit__native(void) { // NOLINT(bugprone-reserved-identifier)
    static PyMethodDef functions[] = {
        {"run", (PyCFunction)(void (*)(void))run, METH_FASTCALL, NULL},
        {"run_into_new", (PyCFunction)(void (*)(void))run_into_new, METH_FASTCALL, NULL},
        {"sync", sync_all, METH_NOARGS, NULL},
        {"compile_launcher", compile_launcher, METH_VARARGS, NULL},
        {"open_program", open_program, METH_VARARGS, NULL},
        {"program_digest", program_digest, METH_O, NULL},
        {"compile_kernels", compile_kernels, METH_VARARGS, NULL},
        {"suggest_nvrtc", suggest_nvrtc, METH_O, NULL},
        {"nvrtc_version", nvrtc_version, METH_NOARGS, NULL},
        {"measure_call", measure_call, METH_VARARGS, NULL},
        {"shape_rules", shape_rules, METH_VARARGS, NULL},
        {"read_types", read_types, METH_NOARGS, NULL},
        {"read_library", read_library, METH_O, NULL},
        {"xla_handlers", xla_handlers, METH_NOARGS, NULL},
        {"offer_to_xla", offer_to_xla, METH_VARARGS, NULL},
        {0},
    };
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "opgen._native", .m_size = -1,
                                 .m_methods = functions};
    declined = PyObject_CallFunction((PyObject *)&PyType_Type, "s(O){}", "Declined", &PyList_Type);
    wants_gradient = declined ? PyObject_CallFunction(declined, "((O))", Py_None) : NULL;
    PyObject *made = wants_gradient ? PyModule_Create(&module) : NULL;
    if (made && (PyModule_AddObjectRef(made, "Declined", declined) != 0 ||
                 PyModule_AddObjectRef(made, "WANTS_GRADIENT", wants_gradient) != 0))
        Py_CLEAR(made);
    return made;
}
