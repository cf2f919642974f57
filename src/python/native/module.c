// opgen._native: the part of a call that would be too slow in Python. _native.pyi describes it.
#include "arguments.h"
#include "queues.h"

typedef struct {
    Arguments bound;
    opgen_options options;
    Lease *lease;
    int axes[OPGEN_MAX_RANK];
    Room room;
} Call;

static bool check(opgen_status status) {
    if (status != OPGEN_OK)
        PyErr_Format(status == OPGEN_ERROR_TYPE     ? PyExc_TypeError
                     : status == OPGEN_ERROR_VALUE  ? PyExc_ValueError
                     : status == OPGEN_ERROR_MEMORY ? PyExc_MemoryError
                                                    : PyExc_RuntimeError,
                     "%s", opgen_last_error());
    return status == OPGEN_OK;
}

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
           bind_arguments(&call->bound, &call->room, parameters[GIVEN], parameters[OUTS], like) &&
           find_queue(call);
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

static PyObject *launch(Call *call) {
    const Arguments *bound = &call->bound;
    if (bound->lists == 0)
        return Py_NewRef(Py_None);
    call->options.batch = bound->lists;
    bool waits = must_wait(call);
    PyThreadState *thread = PyEval_SaveThread();
    opgen_queue *queue = call->lease->queue;
    opgen_status status =
        opgen_call(queue, bound->op, bound->args, bound->op->arg_count, &call->options);
    if (status == OPGEN_OK && waits)
        status = opgen_sync(queue);
    PyEval_RestoreThread(thread);
    return check(status) && note_written(bound) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *run(PyObject *module, PyObject *const *parameters, Py_ssize_t count) {
    (void)module;
    Call call;
    return end(&call, begin(&call, parameters, count, false) ? launch(&call) : NULL);
}

static PyObject *infer_list(const Call *call, Py_ssize_t list, bool keeps_axes) {
    const opgen_op *op = call->bound.op;
    opgen_result result;
    if (!check(op->infer(call->lease->queue, op, call->bound.args + list * op->arg_count,
                         &call->options, keeps_axes, &result)))
        return NULL;
    PyObject *shape = PyTuple_New(result.rank);
    for (int axis = 0; shape && axis < result.rank; axis++) {
        PyObject *extent = PyLong_FromLongLong(result.shape[axis]);
        if (!extent || PyTuple_SetItem(shape, axis, extent) != 0)
            Py_CLEAR(shape);
    }
    return Py_BuildValue("iN", result.type, shape);
}

static PyObject *infer_lists(const Call *call, bool keeps_axes) {
    const Arguments *bound = &call->bound;
    PyObject *results = PyList_New(bound->lists);
    for (Py_ssize_t list = 0; results && list < bound->lists; list++) {
        PyObject *result = infer_list(call, list, keeps_axes);
        if (!result || PyList_SetItem(results, list, result) != 0)
            Py_CLEAR(results);
    }
    return Py_BuildValue("OON", bound->first ? bound->first->array : Py_None,
                         bound->is_batch ? Py_True : Py_False, results);
}

static PyObject *infer(PyObject *module, PyObject *const *parameters, Py_ssize_t count) {
    (void)module;
    Call call;
    bool is_bound = begin(&call, parameters, count, true);
    return end(&call, is_bound ? infer_lists(&call, parameters[FLAG] == Py_True) : NULL);
}

PyMODINIT_FUNC PyInit__native(void) { // NOLINT(bugprone-reserved-identifier)
    static PyMethodDef functions[] = {
        {"run", (PyCFunction)(void (*)(void))run, METH_FASTCALL, NULL},
        {"infer", (PyCFunction)(void (*)(void))infer, METH_FASTCALL, NULL},
        {0},
    };
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "opgen._native", .m_size = -1,
                                 .m_methods = functions};
    return PyModule_Create(&module);
}
