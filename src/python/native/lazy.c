// Filling in the launchers of a lazy library, which _lazy.py compiles.
#include "arguments.h"

static bool fill(const opgen_op *op, int instance, bool on_gpu) {
    opgen_launcher *slot = (opgen_launcher *)(on_gpu ? op->gpu : op->cpu) + instance;
    if (*slot)
        return true;
    PyObject *module = PyImport_ImportModule("opgen._lazy");
    PyObject *address =
        module ? PyObject_CallMethod(module, "launcher_for", "NiN", PyLong_FromVoidPtr((void *)op),
                                     instance, PyBool_FromLong(on_gpu))
               : NULL;
    const opgen_launcher *compiled = address ? PyLong_AsVoidPtr(address) : NULL;
    Py_XDECREF(address), Py_XDECREF(module);
    if (compiled) // other threads may be reading it
        __atomic_store_n(slot, *compiled, __ATOMIC_RELEASE);
    return compiled;
}

bool compile_launchers(const Arguments *bound, const opgen_options *options, bool on_gpu) {
    const opgen_op *op = bound->op;
    for (Py_ssize_t list = 0; list < bound->lists; list++) {
        int instance;
        opgen_result unused[OPGEN_MAX_ARGS];
        const opgen_arg *args = bound->args + list * op->arg_count;
        if (!check(op->describe(op, args, options, false, &instance, unused)) ||
            !fill(op, instance, on_gpu))
            return false;
    }
    return true;
}

PyObject *compile_launcher(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *address;
    int instance, on_gpu;
    if (!PyArg_ParseTuple(arguments, "Oip", &address, &instance, &on_gpu))
        return NULL;
    const opgen_op *op = PyLong_AsVoidPtr(address);
    bool has_backend = op && (on_gpu ? op->gpu : op->cpu); // if not, the call says so
    return op && (!has_backend || fill(op, instance, on_gpu)) ? Py_NewRef(Py_None) : NULL;
}
