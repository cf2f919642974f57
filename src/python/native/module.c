// opgen._native: the part of a call that would be too slow in Python. _native.pyi describes it.
#include "autograd.h"
#include "lazy.h"
#include "measure.h"
#include "table.h"
#include "xla.h"

static bool has_count(Py_ssize_t count, Py_ssize_t wanted) {
    return count == wanted || PyErr_Format(PyExc_TypeError, "expected %zd arguments", wanted);
}

static PyObject *run(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module;
    if (!has_count(count, 4))
        return NULL;
    Call call;
    bool is_done = begin_call(&call, given[0], given[1], given[2], given[3]) && launch(&call);
    end_call(&call, NULL);
    return is_done ? Py_NewRef(Py_None) : reason_to_decline();
}

static PyObject *run_into_new(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module;
    if (!has_count(count, 5))
        return NULL;
    const NewCall wanted = {given[0], given[1], given[2], given[3], given[4]};
    Call call;
    PyObject *made = end_call(&call, launch_into_new(&call, &wanted));
    if (made || PyErr_Occurred() || call.bound.is_batch)
        return made ? made : reason_to_decline();
    made = differentiate(&wanted);
    return made || PyErr_Occurred() ? made : reason_to_decline();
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
    PyObject *made = PyModule_Create(&module);
    if (made && !(add_reasons_to_decline(made) && add_autograd_function(made)))
        Py_CLEAR(made);
    return made;
}
