// opgen._native: the part of a call that would be too slow in Python. _native.pyi describes it.
#include "arguments.h"
#include "queues.h"
#include "table.h"

typedef struct {
    Arguments bound;
    opgen_options options;
    Lease *lease;
    int axes[OPGEN_MAX_RANK];
    Room room;
} Call;

static bool read_axes(Call *call, PyObject *axes) {
    call->options.axes = call->axes;
    call->options.naxes = PyTuple_Size(axes);
    if (call->options.naxes > OPGEN_MAX_RANK) {
        PyErr_Format(PyExc_ValueError, "%s: an array has at most %d axes", call->bound.op->name,
                     OPGEN_MAX_RANK);
        return false;
    }
    for (Py_ssize_t at = 0; at < call->options.naxes; at++)
        if (!PyArg_Parse(PyTuple_GetItem(axes, at), "i", &call->axes[at]))
            return false;
    return call->options.naxes >= 0;
}

static bool read_options(Call *call, PyObject *options, PyObject **like) {
    call->options = (opgen_options){.size = sizeof(opgen_options)};
    *like = Py_None;
    if (options == Py_None)
        return true;
    int type;
    long long n;
    PyObject *axes;
    if (!PyArg_ParseTuple(options, "iLOO", &type, &n, &axes, like))
        return false;
    call->options.type = type;
    call->options.n = n;
    return axes == Py_None || read_axes(call, axes);
}

static bool find_stream(const Framework *framework, int device, void **stream) {
    if (framework->api)
        return framework->api->current_work_stream(kDLCUDA, device, stream) == 0;
    PyObject *handle = PyObject_CallFunction(framework->stream, "i", device);
    *stream = handle ? PyLong_AsVoidPtr(handle) : NULL;
    Py_XDECREF(handle);
    return !PyErr_Occurred();
}

// It is slow to ask, so this is only for a stream that has no queue yet. Returns -1 on an error.
static int stream_lasts(const Framework *framework, int device, const void *stream) {
    if (!stream || framework->keeps_stream == Py_None || has_idle_queue_on(device, stream))
        return 0;
    PyObject *answer = PyObject_CallFunction(framework->keeps_stream, "i", device);
    int lasts = answer ? answer == Py_True : -1;
    Py_XDECREF(answer);
    return lasts;
}

// On a device of some other kind it takes the CPU's, which then refuses the array by name.
static bool find_queue(Call *call) {
    const Slot *first = call->bound.first;
    DLDevice device = first ? first->tensor.device : (DLDevice){kDLCPU, 0};
    if (device.device_type != kDLCUDA && device.device_type != kDLCUDAManaged)
        return check(borrow_queue(OPGEN_CPU, 0, NULL, false, &call->lease));
    void *stream;
    if (!find_stream(call->bound.framework, device.device_id, &stream))
        return false;
    int lasts = stream_lasts(call->bound.framework, device.device_id, stream);
    return lasts >= 0 &&
           check(borrow_queue(OPGEN_CUDA, device.device_id, stream, lasts, &call->lease));
}

// Both functions take the operator's address, `given`, `outs`, the options, and a flag.
enum { ADDRESS, GIVEN, OUTS, OPTIONS, FLAG, PARAMETER_COUNT };

static bool begin(Call *call, PyObject *const *parameters, Py_ssize_t count, bool only_describes) {
    call->bound = (Arguments){.only_describes = only_describes};
    call->lease = NULL;
    if (count != PARAMETER_COUNT) {
        PyErr_Format(PyExc_TypeError, "expected %d arguments", PARAMETER_COUNT);
        return false;
    }
    call->bound.op = PyLong_AsVoidPtr(parameters[ADDRESS]);
    call->bound.outs_are_new = parameters[FLAG] == Py_True;
    PyObject *like;
    return call->bound.op && read_options(call, parameters[OPTIONS], &like) &&
           bind_arguments(&call->bound, &call->room, parameters[GIVEN], parameters[OUTS], like);
}

static PyObject *end(Call *call, PyObject *result) {
    if (call->lease)
        give_back_queue(call->lease);
    release_arguments(&call->bound, &call->room);
    return result;
}

// Where the framework's stream is unknown, only waiting keeps its later work after ours.
static bool must_wait(const Call *call) {
    return call->lease->backend != OPGEN_CPU && call->bound.framework->has_streams != Py_True;
}

static opgen_status start(const Call *call) {
    const Arguments *bound = &call->bound;
    bool waits = must_wait(call);
    PyThreadState *thread = PyEval_SaveThread();
    opgen_queue *queue = call->lease->queue;
    opgen_status status =
        opgen_call(queue, bound->op, bound->args, bound->op->arg_count, &call->options);
    if (status == OPGEN_OK && waits)
        status = opgen_sync(queue);
    PyEval_RestoreThread(thread);
    return status;
}

static bool launch(Call *call) {
    call->options.batch = call->bound.lists;
    opgen_status status = start(call);
    if (status == OPGEN_NOT_COMPILED) {
        if (!compile_launchers(&call->bound, &call->options, call->lease->backend != OPGEN_CPU))
            return false;
        status = start(call);
    }
    return check(status) && note_written(&call->bound);
}

static PyObject *run(PyObject *module, PyObject *const *parameters, Py_ssize_t count) {
    (void)module;
    Call call;
    bool is_done = begin(&call, parameters, count, false) &&
                   (call.bound.lists == 0 || (find_queue(&call) && launch(&call)));
    return end(&call, is_done ? Py_NewRef(Py_None) : NULL);
}

// A library of the first release needs a queue, and gives one shape for all outputs.
static bool describe_by_infer(Call *call, const opgen_arg *args, bool keeps_axes,
                              opgen_result *results) {
    const opgen_op *op = call->bound.op;
    opgen_result all;
    if ((!call->lease && !find_queue(call)) ||
        !check(op->infer(call->lease->queue, op, args, &call->options, keeps_axes, &all)))
        return false;
    for (int arg = 0; arg < op->arg_count; arg++)
        if (op->args[arg].role == OPGEN_OUT) {
            *results = all;
            results++->type = opgen_op_arg_type(op, arg, all.type);
        }
    return true;
}

static bool append_result(PyObject *all, const opgen_result *result) {
    PyObject *shape = PyTuple_New(result->rank);
    for (int axis = 0; shape && axis < result->rank; axis++) {
        PyObject *extent = PyLong_FromLongLong(result->shape[axis]);
        if (!extent || PyTuple_SetItem(shape, axis, extent) != 0)
            Py_CLEAR(shape);
    }
    PyObject *pair = Py_BuildValue("iN", result->type, shape);
    bool is_added = pair && PyList_Append(all, pair) == 0;
    Py_XDECREF(pair);
    return is_added;
}

static bool describe_list(Call *call, const opgen_arg *args, bool keeps_axes, PyObject *all) {
    const opgen_op *op = call->bound.op;
    opgen_result results[OPGEN_MAX_ARGS];
    int instance;
    bool is_done =
        OPGEN_HAS(op, describe)
            ? check(op->describe(op, args, &call->options, keeps_axes, &instance, results))
            : describe_by_infer(call, args, keeps_axes, results);
    for (int arg = 0, out = 0; is_done && arg < op->arg_count; arg++)
        is_done = op->args[arg].role != OPGEN_OUT || append_result(all, &results[out++]);
    return is_done;
}

static PyObject *describe_lists(Call *call, bool keeps_axes) {
    const Arguments *bound = &call->bound;
    PyObject *all = PyList_New(0);
    for (Py_ssize_t list = 0; all && list < bound->lists; list++)
        if (!describe_list(call, bound->args + list * bound->op->arg_count, keeps_axes, all))
            Py_CLEAR(all);
    return Py_BuildValue("OON", bound->first ? bound->first->array : Py_None,
                         bound->is_batch ? Py_True : Py_False, all);
}

static PyObject *describe(PyObject *module, PyObject *const *parameters, Py_ssize_t count) {
    (void)module;
    Call call;
    bool is_bound = begin(&call, parameters, count, true);
    return end(&call, is_bound ? describe_lists(&call, parameters[FLAG] == Py_True) : NULL);
}

PyMODINIT_FUNC PyInit__native(void) { // NOLINT(bugprone-reserved-identifier)
    static PyMethodDef functions[] = {
        {"run", (PyCFunction)(void (*)(void))run, METH_FASTCALL, NULL},
        {"describe", (PyCFunction)(void (*)(void))describe, METH_FASTCALL, NULL},
        {"read_types", read_types, METH_NOARGS, NULL},
        {"read_library", read_library, METH_O, NULL},
        {0},
    };
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "opgen._native", .m_size = -1,
                                 .m_methods = functions};
    return PyModule_Create(&module);
}
