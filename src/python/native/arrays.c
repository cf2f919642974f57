// A framework's array as a tensor, by way of DLPack.
#include "arguments.h"

_Static_assert(sizeof(DLTensor) == sizeof(opgen_tensor), "they have one layout");

Shared shared;

static bool adopt_framework(Arguments *bound, PyObject *framework) {
    bound->framework = Py_NewRef(framework);
    bound->screens = PyObject_GetAttr(framework, shared.screens);
    PyObject *capsule = bound->screens ? PyObject_GetAttr(framework, shared.exchange) : NULL;
    if (!capsule)
        return false;
    const DLPackExchangeAPI *api =
        capsule == Py_None ? NULL : PyCapsule_GetPointer(capsule, "dlpack_exchange_api");
    Py_DECREF(capsule);
    if (api && api->header.version.major == DLPACK_MAJOR_VERSION &&
        api->dltensor_from_py_object_no_sync)
        bound->exchange = api;
    return api || capsule == Py_None;
}

static bool find_framework(Arguments *bound, int arg, PyObject *array) {
    if (Py_TYPE(array) == bound->known_type)
        return true;
    PyObject *found = PyObject_CallFunctionObjArgs(shared.framework_of, Py_TYPE(array), NULL);
    bool fits = found && (found == Py_None   ? refuse_type(bound->op, arg, "a plain array", array)
                          : bound->framework ? found == bound->framework
                                             : adopt_framework(bound, found));
    if (!fits && !PyErr_Occurred()) // two frameworks would have two streams
        refuse(PyExc_TypeError, bound->op, arg, "is from %S, and the arrays before it are from %S",
               found, bound->framework);
    Py_XDECREF(found);
    bound->known_type = Py_TYPE(array);
    return fits;
}

// The capsule is left unconsumed, so that it frees the tensor when it goes.
static bool open_capsule(Slot *slot, bool *is_read_only) {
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
    *is_read_only =
        managed->flags & (DLPACK_FLAG_BITMASK_READ_ONLY | DLPACK_FLAG_BITMASK_IS_COPIED);
    return true;
}

// CuPy divides a negative stride in bytes by the element size as if it had no sign.
static void mend_strides(DLTensor *tensor) {
    int size = tensor->dtype.bits / 8;
    for (int axis = 0; tensor->strides && size > 1 && axis < tensor->ndim; axis++)
        if (tensor->strides[axis] > INT64_MAX / size)
            tensor->strides[axis] = (int64_t)((uint64_t)tensor->strides[axis] * size) / size;
}

static bool export_array(const Arguments *bound, Slot *slot, bool *is_read_only) {
    if (bound->exchange)
        return bound->exchange->dltensor_from_py_object_no_sync(slot->array, &slot->tensor) == 0;
    PyObject *exported =
        PyObject_CallMethodObjArgs(bound->framework, shared.export, slot->array, NULL);
    PyObject *capsule = NULL;
    int true_type = 0;
    if (exported && PyArg_ParseTuple(exported, "Oi", &capsule, &true_type))
        slot->capsule = Py_NewRef(capsule);
    Py_XDECREF(exported);
    if (!slot->capsule || !open_capsule(slot, is_read_only))
        return false;
    mend_strides(&slot->tensor);
    if (true_type)
        slot->tensor.dtype.code =
            opgen_tensor_make(NULL, NULL, true_type, 0, NULL, NULL).dtype.code;
    return true;
}

static bool is_immutable(const Arguments *bound, int arg) {
    if (bound->outs_are_new && bound->op->args[arg].role == OPGEN_OUT)
        return false;
    PyObject *answer = PyObject_GetAttr(bound->framework, shared.is_immutable);
    Py_XDECREF(answer);
    return answer != Py_False;
}

static bool passes_vetting(const Arguments *bound, PyObject *array) {
    for (Py_ssize_t at = 0; at < PyTuple_Size(bound->screens); at++) {
        PyObject *answer =
            PyObject_CallFunctionObjArgs(PyTuple_GetItem(bound->screens, at), array, NULL);
        Py_XDECREF(answer);
        if (answer == Py_False)
            continue;
        answer =
            answer ? PyObject_CallMethodObjArgs(bound->framework, shared.vet, array, NULL) : NULL;
        Py_XDECREF(answer);
        return answer != NULL;
    }
    return true;
}

bool bind_array(Arguments *bound, int arg, PyObject *array, Slot *slot) {
    const opgen_op *op = bound->op;
    slot->array = Py_NewRef(array);
    if (!find_framework(bound, arg, array))
        return false;
    if (arg != LIKE && !bound->only_describes && !passes_vetting(bound, array))
        return reword(NULL, op, arg, "%S");
    bool is_read_only = false;
    if (!export_array(bound, slot, &is_read_only))
        return reword(PyExc_TypeError, op, arg, "cannot be passed through DLPack: %.300S");
    if (is_written(op, arg) && (is_read_only || is_immutable(bound, arg)))
        return refuse(PyExc_ValueError, op, arg, "is read-only, and the operator writes it");
    bound->first = bound->first ? bound->first : slot;
    return true;
}

static PyObject *written_arrays(const Arguments *bound) {
    const opgen_op *op = bound->op;
    PyObject *written = PyList_New(0);
    for (Py_ssize_t at = 0; written && at < bound->lists * op->arg_count; at++)
        if (bound->slots[at].array && is_written(op, (int)(at % op->arg_count)) &&
            PyList_Append(written, bound->slots[at].array) != 0)
            Py_CLEAR(written);
    return written;
}

bool note_written(const Arguments *bound) {
    if (!bound->framework)
        return true;
    PyObject *note = PyObject_GetAttr(bound->framework, shared.note_written);
    PyObject *written = note && note != Py_None ? written_arrays(bound) : NULL;
    if (written)
        Py_XDECREF(PyObject_CallFunctionObjArgs(note, written, NULL));
    Py_XDECREF(written), Py_XDECREF(note);
    return !PyErr_Occurred();
}
