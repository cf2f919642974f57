#include "call.h"

#include "lazy.h"
#include "measure.h"

bool read_axes(Call *call, PyObject *axes) {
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
    if (!PyArg_ParseTuple(options, "iLOO|I", &type, &n, &axes, like, &call->bound.omitted))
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
bool find_queue(Call *call) {
    if (call->lease)
        return true;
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

bool begin_call(Call *call, PyObject *address, PyObject *given, PyObject *outs, PyObject *options) {
    call->bound = (Arguments){.op = PyLong_AsVoidPtr(address), .outs_are_new = !outs};
    call->lease = NULL;
    PyObject *like;
    return call->bound.op && read_options(call, options, &like) &&
           bind_arguments(&call->bound, &call->room, given, outs, like);
}

PyObject *end_call(Call *call, PyObject *result) {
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

bool launch(Call *call) {
    if (call->bound.lists == 0)
        return true;
    if (!find_queue(call))
        return false;
    call->options.batch = call->bound.lists;
    opgen_status status = start(call);
    // Each round finds one more instance of a batch that NVRTC cannot compile.
    for (Py_ssize_t round = 0; status == OPGEN_ERROR_NOT_COMPILED && round < call->bound.lists;
         round++) {
        if (!compile_launchers(&call->bound, &call->options, call->lease->backend != OPGEN_CPU))
            return false;
        status = start(call);
    }
    return check(status) && note_written(&call->bound) && (!is_measuring() || measure_launch(call));
}
