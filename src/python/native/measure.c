#include "measure.h"

static _Thread_local PyObject **wanted; // where the result goes

bool is_measuring(void) {
    return wanted && !*wanted;
}

static opgen_status call_again(const void *context) {
    const Call *call = context;
    const opgen_op *op = call->bound.op;
    return opgen_call(call->lease->queue, op, call->bound.args, op->arg_count, &call->options);
}

// ---- The bytes that must move -------------------------------------------------------------------

static int64_t distinct_bytes(const opgen_tensor *tensor, int64_t most_elements) {
    int64_t elements = 1;
    for (int axis = 0; axis < tensor->ndim; axis++)
        if (!tensor->strides || tensor->strides[axis] != 0 || tensor->shape[axis] == 0)
            elements *= tensor->shape[axis];
    return (elements < most_elements ? elements : most_elements) * (tensor->dtype.bits / 8);
}

// A SELECT's last output counts what it has kept.
static int64_t kept_by(const Call *call, const opgen_arg *args) {
    int last = call->bound.op->arg_count - 1;
    while (!is_written(call->bound.op, last))
        last--;
    const opgen_tensor *tensor = args[last].value.tensor;
    int64_t count = 0;
    opgen_copy(call->lease->queue, &count, (char *)tensor->data + tensor->byte_offset,
               tensor->dtype.bits / 8);
    return count;
}

// A table is taken to be read or updated at one place for each element, at most.
static int64_t bytes_of_list(const Call *call, const opgen_arg *args) {
    const opgen_op *op = call->bound.op;
    int64_t elements = call->options.n, bytes = 0;
    for (int arg = 0; arg < op->arg_count; arg++)
        if (op->extents[arg] == OPGEN_EXTENT_ELEMENT && args[arg].kind == OPGEN_ARG_TENSOR) {
            int64_t own = distinct_bytes(args[arg].value.tensor, INT64_MAX) /
                          (args[arg].value.tensor->dtype.bits / 8);
            elements = own > elements ? own : elements;
        }
    for (int arg = 0; arg < op->arg_count; arg++) {
        if (args[arg].kind != OPGEN_ARG_TENSOR)
            continue;
        bool is_table = op->extents[arg] == OPGEN_EXTENT_WHOLE && arg != opgen_op_offsets(op);
        int64_t most = is_table                                 ? elements
                       : op->extents[arg] == OPGEN_EXTENT_FRONT ? kept_by(call, args)
                                                                : INT64_MAX;
        bool is_updated = op->args[arg].role == OPGEN_INOUT || op->args[arg].role == OPGEN_TARGET;
        bytes += (1 + is_updated) * distinct_bytes(args[arg].value.tensor, most);
    }
    return bytes;
}

// ---- The kernels --------------------------------------------------------------------------------

static void add_launch(PyObject **list, const char *name, unsigned blocks, unsigned threads,
                       const char *why) {
    PyObject *item = Py_BuildValue("sIIz", name, blocks, threads, why);
    if (!item || (*list && PyList_Append(*list, item) != 0))
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

static void observe(void *context, const opgen_launch *launch) {
    add_launch(context, launch->kernel_name, launch->blocks, launch->threads,
               launch->why_not_specialized);
}

static PyObject *launches_of(const Call *call) {
    const opgen_op *op = call->bound.op;
    PyObject *launches = PyList_New(0);
    if (call->lease->backend == OPGEN_CPU)
        add_launch(&launches, opgen_cpu_instructions(), 0, 0, "the CPU's loops take any layout");
    else if (opgen_kinds[op->kind].traits & OPGEN_IS_OPAQUE)
        add_launch(&launches, op->name, 0, 0, "a KERNEL launches its own template");
    opgen_queue_observe(call->lease->queue, observe, &launches);
    opgen_status status = call_again(call);
    opgen_queue_observe(call->lease->queue, NULL, NULL);
    if (!check(status))
        Py_CLEAR(launches);
    return launches;
}

bool measure_launch(const Call *call) {
    PyObject *launches = launches_of(call);
    if (!launches)
        return false;
    int64_t bytes = 0;
    double seconds = 0, copy_seconds = 0;
    PyThreadState *thread = PyEval_SaveThread();
    for (Py_ssize_t list = 0; list < call->bound.lists; list++)
        bytes += bytes_of_list(call, call->bound.args + list * call->bound.op->arg_count);
    opgen_status status = opgen_time(call->lease->queue, call_again, call, &seconds);
    if (status == OPGEN_OK)
        status = opgen_time_copy(call->lease->queue, bytes / 2, &copy_seconds);
    PyEval_RestoreThread(thread);
    *wanted = check(status)
                  ? Py_BuildValue("ddLO", seconds, copy_seconds, (long long)bytes, launches)
                  : NULL;
    Py_DECREF(launches);
    return *wanted;
}

PyObject *measure_call(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *function, *positional, *keywords, *found = NULL;
    if (!PyArg_ParseTuple(arguments, "OO!O!", &function, &PyTuple_Type, &positional, &PyDict_Type,
                          &keywords))
        return NULL;
    wanted = &found;
    PyObject *result = PyObject_Call(function, positional, keywords);
    wanted = NULL;
    if (!result) {
        Py_XDECREF(found);
        return NULL;
    }
    Py_DECREF(result);
    return found ? found : Py_NewRef(Py_None);
}
