#include "arguments.h"

static bool is_list(PyObject *value) {
    return value && (PyList_Check(value) || PyTuple_Check(value));
}

static bool put_in_order(const Arguments *bound, PyObject *given, PyObject *outs,
                         PyObject **values) {
    const opgen_op *op = bound->op;
    Py_ssize_t next_given = 0, next_out = 0;
    for (int arg = 0; arg < op->arg_count; arg++)
        if (op->args[arg].role != OPGEN_OUT)
            values[arg] = PyTuple_GetItem(given, next_given++);
        else if (outs)
            values[arg] = PyTuple_GetItem(outs, next_out++);
        else
            values[arg] = bound->omitted >> next_out++ & 1 ? Py_None : NULL;
    return !PyErr_Occurred();
}

static bool count_lists(Arguments *bound, PyObject *const *values) {
    const opgen_op *op = bound->op;
    bound->lists = 1;
    for (int arg = 0; arg < op->arg_count; arg++) {
        if (!is_list(values[arg]))
            continue;
        Py_ssize_t length = PySequence_Size(values[arg]);
        if (bound->is_batch && length != bound->lists)
            return refuse(PyExc_ValueError, op, arg, "is a list of %zd, in a batch of %zd", length,
                          bound->lists);
        bound->is_batch = true;
        bound->lists = length;
    }
    for (int arg = 0; bound->is_batch && arg < op->arg_count; arg++)
        if (values[arg] && values[arg] != Py_None && is_written(op, arg) && !is_list(values[arg]) &&
            !is_single_output(op, arg))
            return refuse(PyExc_ValueError, op, arg, "is written, so in a batch it must be a list");
    return bound->lists >= 0;
}

static bool find_room(Arguments *bound, Room *room) {
    size_t count = bound->lists * bound->op->arg_count;
    bound->args = bound->is_batch ? PyMem_Calloc(count, sizeof(opgen_arg)) : room->args;
    bound->slots = bound->is_batch ? PyMem_Calloc(count + 1, sizeof(Slot)) : room->slots;
    return (bound->args && bound->slots) || PyErr_NoMemory();
}

static Slot *next_slot(Arguments *bound) {
    Slot *slot = &bound->slots[bound->used++];
    slot->array = slot->capsule = NULL;
    return slot;
}

// A copy of its bytes, as a tensor on the host.
static bool bind_opaque(const opgen_op *op, int arg, PyObject *value, Slot *slot) {
    if (!PyObject_CheckBuffer(value))
        return refuse_type(op, arg, "bytes, or a buffer such as a ctypes structure", value);
    slot->capsule = PyBytes_FromObject(value);
    if (!slot->capsule)
        return false;
    slot->length = PyBytes_Size(slot->capsule);
    slot->tensor = (DLTensor){
        PyBytes_AsString(slot->capsule), {kDLCPU, 0}, 1, {kDLUInt, 8, 1}, .shape = &slot->length};
    return true;
}

// NumPy's numbers are buffers too.
static bool is_a_struct(const opgen_op *op, int arg, PyObject *value) {
    bool has_structs = false, has_others = false;
    for (int instance = 0; op->structs && instance < op->type_count; instance++)
        *(opgen_type_row(op, instance)[1 + arg] == OPGEN_STRUCT ? &has_structs : &has_others) =
            true;
    return has_structs && !(has_others && PyNumber_Check(value));
}

static bool bind_value(Arguments *bound, int arg, PyObject *value) {
    opgen_extent extent = bound->op->extents[arg];
    opgen_arg *packed = &bound->args[bound->used];
    Slot *slot = next_slot(bound);
    bool may_be_null = extent == OPGEN_EXTENT_UNKNOWN || bound->op->gradients >> arg & 1;
    if (!value || (value == Py_None && may_be_null)) {
        *packed = value ? opgen_arg_pointer(NULL) : (opgen_arg){0};
        return true;
    }
    bool is_opaque = bound->op->args[arg].role == OPGEN_OPAQUE ||
                     (extent == OPGEN_EXTENT_NONE && is_a_struct(bound->op, arg, value));
    if (extent == OPGEN_EXTENT_NONE && !is_opaque)
        return bind_number(bound->op, arg, value, slot, packed);
    *packed = opgen_arg_tensor((const opgen_tensor *)&slot->tensor);
    return is_opaque ? bind_opaque(bound->op, arg, value, slot)
                     : bind_array(bound, arg, value, slot);
}

static bool bind_item(Arguments *bound, int arg, PyObject *list, Py_ssize_t at) {
    PyObject *item = PySequence_GetItem(list, at);
    bool succeeded = item && bind_value(bound, arg, item);
    Py_XDECREF(item);
    return succeeded;
}

bool bind_arguments(Arguments *bound, Room *room, PyObject *given, PyObject *outs, PyObject *like) {
    PyObject *values[OPGEN_MAX_ARGS] = {0};
    if (!put_in_order(bound, given, outs, values) || !count_lists(bound, values) ||
        !find_room(bound, room))
        return false;
    for (Py_ssize_t list = 0; list < bound->lists; list++)
        for (int arg = 0; arg < bound->op->arg_count; arg++)
            if (bound->is_batch && is_list(values[arg]) ? !bind_item(bound, arg, values[arg], list)
                                                        : !bind_value(bound, arg, values[arg]))
                return false;
    return like == Py_None || bind_array(bound, LIKE, like, next_slot(bound));
}

void release_arguments(Arguments *bound, const Room *room) {
    for (Py_ssize_t at = 0; at < bound->used; at++) {
        Py_XDECREF(bound->slots[at].capsule);
        Py_XDECREF(bound->slots[at].array);
    }
    if (bound->args != room->args) {
        PyMem_Free(bound->args);
        PyMem_Free(bound->slots);
    }
}
