#include "lazy.h"

#include <opgen/jit.h>

#include <string.h>

// An instance that NVRTC has failed on goes to nvcc for good.
static bool fill(const opgen_op *op, int instance, bool on_gpu, PyObject *cause) {
    opgen_launcher *slot = (opgen_launcher *)(on_gpu ? op->gpu : op->cpu) + instance;
    opgen_instance_source *source = on_gpu && op->source ? &op->source->instances[instance] : NULL;
    if (*slot && !(source && source->has_failed))
        return true;
    static PyObject *launcher_for;
    PyObject *address =
        find_function(&launcher_for, "opgen._build.lazy", "launcher_for")
            ? PyObject_CallFunction(launcher_for, "NiNO", PyLong_FromVoidPtr((void *)op), instance,
                                    PyBool_FromLong(on_gpu), cause)
            : NULL;
    const opgen_launcher *compiled = address ? PyLong_AsVoidPtr(address) : NULL;
    Py_XDECREF(address);
    if (compiled) // other threads may be reading it
        __atomic_store_n(slot, *compiled, __ATOMIC_RELEASE);
    return compiled;
}

static PyObject *last_error(void) {
    return PyUnicode_DecodeUTF8(opgen_last_error(), (Py_ssize_t)strlen(opgen_last_error()),
                                "replace");
}

bool compile_launchers(const Arguments *bound, const opgen_options *options, bool on_gpu) {
    const opgen_op *op = bound->op;
    PyObject *cause = last_error();
    bool is_done = cause;
    for (Py_ssize_t list = 0; is_done && list < bound->lists; list++) {
        int instance;
        opgen_result unused[OPGEN_MAX_ARGS];
        const opgen_arg *args = bound->args + list * op->arg_count;
        is_done = check(op->describe(op, args, options, false, &instance, unused)) &&
                  fill(op, instance, on_gpu, cause);
    }
    Py_XDECREF(cause);
    return is_done;
}

static opgen_status precompile(const opgen_op *op, int instance, int architecture,
                               const char *folder) {
    PyThreadState *thread = PyEval_SaveThread();
    opgen_status status = op->source->program->precompile(op, instance, architecture, folder);
    PyEval_RestoreThread(thread);
    return status;
}

PyObject *compile_launcher(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *address;
    int instance, architecture = 0;
    const opgen_op *op = PyArg_ParseTuple(arguments, "Oii", &address, &instance, &architecture)
                             ? PyLong_AsVoidPtr(address)
                             : NULL;
    bool on_gpu = architecture > 0;
    if (!op || !(on_gpu ? op->gpu : op->cpu)) // the call says that it has no such back end
        return op ? Py_NewRef(Py_None) : NULL;
    if (on_gpu && op->source && !op->source->instances[instance].has_failed)
        precompile(op, instance, architecture, NULL);
    PyObject *cause = last_error();
    bool is_done = cause && fill(op, instance, on_gpu, cause);
    Py_XDECREF(cause);
    return is_done ? Py_NewRef(Py_None) : NULL;
}

PyObject *open_program(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *address, *cache;
    const char *file;
    int specialize;
    if (!PyArg_ParseTuple(arguments, "OyOp", &address, &file, &cache, &specialize))
        return NULL;
    const opgen_library *library = PyLong_AsVoidPtr(address);
    if (!library || !library->program)
        return library ? Py_NewRef(Py_False) : NULL;
    opgen_open_program(library, file);
    // A library is never unloaded, so it keeps the string.
    library->program->cache = cache == Py_None ? NULL : PyBytes_AsString(Py_NewRef(cache));
    library->program->forbids_nvrtc = !specialize;
    return PyErr_Occurred() ? NULL : PyBool_FromLong(library->program->precompile && specialize);
}

PyObject *program_digest(PyObject *module, PyObject *address) {
    (void)module;
    const opgen_library *library = PyLong_AsVoidPtr(address);
    return library ? Py_BuildValue("z", library->program ? library->program->digest : NULL) : NULL;
}

PyObject *compile_kernels(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *address;
    int instance, architecture;
    const char *folder = NULL;
    const opgen_op *op =
        PyArg_ParseTuple(arguments, "Oiiy", &address, &instance, &architecture, &folder)
            ? PyLong_AsVoidPtr(address)
            : NULL;
    if (!op)
        return NULL;
    // What NVRTC cannot compile is left to the call that needs it.
    opgen_status status = op->source ? precompile(op, instance, architecture, folder) : OPGEN_OK;
    return status == OPGEN_ERROR_NOT_COMPILED || check(status) ? Py_NewRef(Py_None) : NULL;
}

PyObject *suggest_nvrtc(PyObject *module, PyObject *paths) {
    (void)module;
    const char *text = PyBytes_AsString(paths);
    if (text)
        opgen_suggest_nvrtc(text);
    return text ? Py_NewRef(Py_None) : NULL;
}

PyObject *nvrtc_version(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    return PyLong_FromLong(opgen_nvrtc_version());
}
