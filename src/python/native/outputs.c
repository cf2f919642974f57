// The outputs of a call that was given none.
#include "call.h"

static bool read_shape(const opgen_op *op, PyObject *shape, opgen_result *read) {
    Py_ssize_t rank = PyTuple_Size(shape);
    if (rank > OPGEN_MAX_RANK)
        PyErr_Format(PyExc_ValueError, "%s: an array has at most %d axes", op->name,
                     OPGEN_MAX_RANK);
    for (read->rank = 0; !PyErr_Occurred() && read->rank < rank; read->rank++)
        read->shape[read->rank] = PyLong_AsLongLong(PyTuple_GetItem(shape, read->rank));
    return !PyErr_Occurred();
}

PyObject *tuple_of_shape(int rank, const int64_t *extents) {
    PyObject *shape = PyTuple_New(rank);
    for (int axis = 0; shape && axis < rank; axis++) {
        PyObject *extent = PyLong_FromLongLong(extents[axis]);
        if (!extent || PyTuple_SetItem(shape, axis, extent) != 0)
            Py_CLEAR(shape);
    }
    return shape;
}

static bool is_like(const opgen_result *result, const DLTensor *tensor) {
    bool same = tensor->ndim == result->rank &&
                opgen_tensor_type((const opgen_tensor *)tensor) == result->type;
    for (int64_t axis = result->rank - 1, size = 1; same && axis >= 0;
         size *= result->shape[axis--])
        same = tensor->shape[axis] == result->shape[axis] &&
               (!tensor->strides || tensor->strides[axis] == size);
    return same;
}

static PyObject *new_array(const Arguments *bound, const Slot *like, const opgen_result *result) {
    if (like && bound->framework->empty_like != Py_None && is_like(result, &like->tensor))
        return PyObject_CallFunctionObjArgs(bound->framework->empty_like, like->array, NULL);
    static PyObject *function;
    return find_function(&function, "opgen._frameworks", "new_array")
               ? PyObject_CallFunction(function, "NiO", tuple_of_shape(result->rank, result->shape),
                                       result->type, like ? like->array : Py_None)
               : NULL;
}

static bool takes_the_shape(const opgen_op *op, int arg) {
    return op->args[arg].role == OPGEN_OUT && op->extents[arg] == OPGEN_EXTENT_ELEMENT &&
           !(op->folded >> arg & 1);
}

// `whole` is NULL, or has the shape that the caller gave.
static bool add_to_list(Call *call, Py_ssize_t list, const Slot *like, const opgen_result *whole,
                        bool keeps_axes) {
    Arguments *bound = &call->bound;
    const opgen_op *op = bound->op;
    opgen_arg *args = bound->args + list * op->arg_count;
    const opgen_tensor shaped = {.ndim = whole ? whole->rank : 0,
                                 .shape = whole ? whole->shape : NULL};
    for (int arg = 0; whole && arg < op->arg_count; arg++)
        if (takes_the_shape(op, arg) && !args[arg].kind)
            args[arg].value.tensor = &shaped;
    opgen_result results[OPGEN_MAX_ARGS], *result = results;
    int instance;
    bool is_done = check(op->describe(op, args, &call->options, keeps_axes, &instance, results));
    for (int arg = 0; is_done && arg < op->arg_count; arg++) {
        if (op->args[arg].role != OPGEN_OUT)
            continue;
        const opgen_result *own = result++;
        if (args[arg].kind)
            continue;
        Slot *slot = &bound->slots[list * op->arg_count + arg];
        PyObject *array = list > 0 && is_single_output(op, arg) ? Py_NewRef(bound->slots[arg].array)
                                                                : new_array(bound, like, own);
        args[arg] = opgen_arg_tensor((const opgen_tensor *)&slot->tensor);
        is_done = array && bind_array(bound, arg, array, slot);
        Py_XDECREF(array);
    }
    return is_done;
}

static bool add_new_outputs(Call *call, PyObject *shape, bool keeps_axes) {
    const Slot *like = call->bound.first;
    opgen_result whole = {0};
    bool is_done = shape == Py_None || read_shape(call->bound.op, shape, &whole);
    for (Py_ssize_t list = 0; is_done && list < call->bound.lists; list++)
        is_done = add_to_list(call, list, like, shape == Py_None ? NULL : &whole, keeps_axes);
    return is_done;
}

// An array or, for a batch, a list of them. One that is omitted is None.
static PyObject *new_output(const Arguments *bound, int arg) {
    if (bound->lists > 0 && !bound->slots[arg].array)
        return Py_NewRef(Py_None);
    if (bound->lists == 0 && is_single_output(bound->op, arg))
        return refuse(PyExc_ValueError, bound->op, arg, "folds the whole batch, which is empty"),
               NULL;
    if (!bound->is_batch || is_single_output(bound->op, arg))
        return Py_NewRef(bound->slots[arg].array);
    PyObject *arrays = PyList_New(bound->lists);
    for (Py_ssize_t list = 0; arrays && list < bound->lists; list++)
        PyList_SetItem(arrays, list,
                       Py_NewRef(bound->slots[list * bound->op->arg_count + arg].array));
    return arrays;
}

static PyObject *new_outputs(const Arguments *bound) {
    int outs[OPGEN_MAX_ARGS], count = 0;
    for (int arg = 0; arg < bound->op->arg_count; arg++)
        if (bound->op->args[arg].role == OPGEN_OUT)
            outs[count++] = arg;
    if (count == 1)
        return new_output(bound, outs[0]);
    PyObject *all = PyTuple_New(count);
    for (int at = 0; all && at < count; at++) {
        PyObject *own = new_output(bound, outs[at]);
        if (!own || PyTuple_SetItem(all, at, own) != 0)
            Py_CLEAR(all);
    }
    return all;
}

PyObject *launch_into_new(Call *call, const NewCall *wanted) {
    bool is_done = begin_call(call, wanted->address, wanted->given, NULL, wanted->options) &&
                   add_new_outputs(call, wanted->shape, wanted->keepdims == Py_True) &&
                   launch(call);
    return is_done ? new_outputs(&call->bound) : NULL;
}
