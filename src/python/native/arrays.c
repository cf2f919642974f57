// A framework's array as a tensor, by way of DLPack.
#include "arguments.h"

_Static_assert(sizeof(DLTensor) == sizeof(opgen_tensor), "they have one layout");

static bool find_framework(Arguments *bound, int arg, PyObject *array) {
    const Framework *found = framework_of(Py_TYPE(array));
    if (!found)
        return PyErr_Occurred() ? reword(NULL, bound->op, arg, "%S")
                                : refuse_type(bound->op, arg, "a plain array", array);
    if (bound->framework) // two frameworks would have two streams
        return found == bound->framework ||
               refuse(PyExc_TypeError, bound->op, arg,
                      "is from %S, and the arrays before it are from %S", found->object,
                      bound->framework->object);
    bound->framework = found;
    int is_watched = any_holds(found->watchers, NULL);
    bound->is_watched = is_watched;
    return is_watched >= 0;
}

// The capsule is left unconsumed, so that it frees the tensor when it goes.
static bool open_capsule(Slot *slot, bool trusts_flag, bool *is_read_only) {
    if (!PyCapsule_IsValid(slot->capsule, "dltensor_versioned")) {
        const DLManagedTensor *managed = PyCapsule_GetPointer(slot->capsule, "dltensor");
        if (managed)
            slot->tensor = managed->dl_tensor;
        return managed;
    }
    const DLManagedTensorVersioned *managed =
        PyCapsule_GetPointer(slot->capsule, "dltensor_versioned");
    if (managed->version.major != DLPACK_MAJOR_VERSION) {
        PyErr_Format(PyExc_BufferError, "DLPack %u is too new", managed->version.major);
        return false;
    }
    slot->tensor = managed->dl_tensor;
    *is_read_only |= managed->flags &
                     (trusts_flag * DLPACK_FLAG_BITMASK_READ_ONLY | DLPACK_FLAG_BITMASK_IS_COPIED);
    return true;
}

// CuPy divides a negative stride in bytes by the element size as if it had no sign.
static void mend_strides(DLTensor *tensor) {
    int size = tensor->dtype.bits / 8;
    for (int axis = 0; tensor->strides && size > 1 && axis < tensor->ndim; axis++)
        if (tensor->strides[axis] > INT64_MAX / size)
            tensor->strides[axis] = (int64_t)((uint64_t)tensor->strides[axis] * size) / size;
}

static bool export_array(const Framework *framework, Slot *slot, bool *is_read_only) {
    if (framework->api)
        return framework->api->dltensor_from_py_object_no_sync(slot->array, &slot->tensor) == 0;
    PyObject *exported = PyObject_CallFunctionObjArgs(framework->export, slot->array, NULL);
    PyObject *capsule = NULL;
    int true_type = 0, is_locked = false;
    if (exported && PyArg_ParseTuple(exported, "Oip", &capsule, &true_type, &is_locked))
        slot->capsule = Py_NewRef(capsule);
    *is_read_only = is_locked;
    Py_XDECREF(exported);
    // An immutable framework flags every array, and its export() tells which are opgen's to fill.
    if (!slot->capsule || !open_capsule(slot, framework->is_immutable != Py_True, is_read_only))
        return false;
    mend_strides(&slot->tensor);
    if (true_type)
        slot->tensor.dtype.code =
            opgen_tensor_make(NULL, NULL, true_type, 0, NULL, NULL).dtype.code;
    return true;
}

static bool is_new(const Arguments *bound, int arg) {
    return bound->outs_are_new && arg != LIKE && bound->op->args[arg].role == OPGEN_OUT;
}

// Training makes this the usual reason to turn a call away, so it words no exception.
static bool wants_gradient(const Framework *framework, PyObject *array) {
    PyObject *screen = framework->gradient_screen;
    return screen != Py_None && holds(PyTuple_GetItem(screen, 0), array) &&
           (PyErr_Occurred() || holds(PyTuple_GetItem(screen, 1), NULL));
}

static bool vet(const Framework *framework, PyObject *array) {
    PyObject *answer = PyObject_CallFunctionObjArgs(framework->vet, array, NULL);
    Py_XDECREF(answer);
    return answer != NULL;
}

static bool passes_vetting(const Arguments *bound, PyObject *array) {
    if (!bound->is_watched && wants_gradient(bound->framework, array))
        return false;
    int is_doubtful = bound->is_watched ? 1 : any_holds(bound->framework->screens, array);
    return is_doubtful == 0 || (is_doubtful > 0 && vet(bound->framework, array));
}

// A view of storage that has been freed has its offset for an address. Few real ones are so low.
static bool lacks_storage(const Framework *framework, const Slot *slot) {
    uint64_t address = (uintptr_t)slot->tensor.data + slot->tensor.byte_offset;
    bool is_empty = false;
    for (int axis = 0; axis < slot->tensor.ndim; axis++)
        is_empty |= slot->tensor.shape[axis] == 0;
    if (address >> 40 || is_empty || framework->storage_offset == Py_None)
        return false;
    PyObject *offset = PyObject_CallFunctionObjArgs(framework->storage_offset, slot->array, NULL);
    bool lacks =
        !offset || PyLong_AsUnsignedLongLong(offset) * (slot->tensor.dtype.bits / 8) == address;
    Py_XDECREF(offset);
    return lacks;
}

static bool vet_order(const Arguments *bound, int arg, const DLTensor *tensor) {
    const opgen_op *op = bound->op;
    if (!op->rounds_updates || !is_written(op, arg) ||
        !opgen_is_real(opgen_types[opgen_tensor_type((const opgen_tensor *)tensor)].class))
        return true;
    PyObject *answer = PyObject_CallFunction(bound->framework->vet_atomics, "s", op->name);
    Py_XDECREF(answer);
    return answer != NULL;
}

bool bind_array(Arguments *bound, int arg, PyObject *array, Slot *slot) {
    const opgen_op *op = bound->op;
    slot->array = Py_NewRef(array);
    if (!find_framework(bound, arg, array))
        return false;
    bool is_read_only = false;
    if (arg != LIKE && (!is_new(bound, arg) || bound->is_watched) && !passes_vetting(bound, array))
        return reword(NULL, op, arg, "%S");
    if (!export_array(bound->framework, slot, &is_read_only))
        return reword(PyExc_TypeError, op, arg, "cannot be passed through DLPack: %.300S");
    if (arg != LIKE && slot->tensor.dtype.code == kDLComplex && !vet(bound->framework, array))
        return reword(NULL, op, arg, "%S");
    if (arg != LIKE && lacks_storage(bound->framework, slot))
        return !PyErr_Occurred() && refuse(PyExc_ValueError, op, arg, "has no storage");
    if (is_written(op, arg) && is_read_only && !is_new(bound, arg))
        return refuse(PyExc_ValueError, op, arg, "is read-only, and the operator writes it");
    bound->first = bound->first ? bound->first : slot;
    return vet_order(bound, arg, &slot->tensor);
}

static PyObject *written_arrays(const Arguments *bound) {
    const opgen_op *op = bound->op;
    PyObject *written = PyList_New(0);
    for (Py_ssize_t at = 0; written && at < bound->lists * op->arg_count; at++)
        if (bound->slots[at].array && is_written(op, (int)(at % op->arg_count)) &&
            !is_new(bound, (int)(at % op->arg_count)) &&
            PyList_Append(written, bound->slots[at].array) != 0)
            Py_CLEAR(written);
    return written;
}

bool note_written(const Arguments *bound) {
    if (!bound->framework || bound->framework->note_written == Py_None)
        return true;
    PyObject *written = written_arrays(bound);
    if (written && PyList_Size(written) > 0)
        Py_XDECREF(PyObject_CallFunctionObjArgs(bound->framework->note_written, written, NULL));
    Py_XDECREF(written);
    return !PyErr_Occurred();
}
