#include "arguments.h"

_Static_assert(sizeof(DLTensor) == sizeof(opgen_tensor), "they have one layout");

enum { LIKE = -1 }; // in place of an argument's number

Shared shared;

static bool is_written(const opgen_op *op, int arg) {
    opgen_role role = arg == LIKE ? OPGEN_IN : op->args[arg].role;
    return role == OPGEN_OUT || role == OPGEN_INOUT || role == OPGEN_TARGET ||
           role == OPGEN_POINTER;
}

// The pattern is PyUnicode_FromFormat's.
static bool refuse(PyObject *kind, const opgen_op *op, int arg, const char *pattern, ...) {
    va_list values;
    va_start(values, pattern);
    PyObject *cause = PyUnicode_FromFormatV(pattern, values);
    va_end(values);
    if (cause)
        PyErr_Format(kind, "%s: '%s' %U", op->name, arg == LIKE ? "like" : op->args[arg].name,
                     cause);
    Py_XDECREF(cause);
    return false;
}

static bool refuse_type(const opgen_op *op, int arg, const char *wanted, PyObject *value) {
    PyObject *name = PyType_GetName(Py_TYPE(value));
    if (name)
        refuse(PyExc_TypeError, op, arg, "must be %s, not %U", wanted, name);
    Py_XDECREF(name);
    return false;
}

// Puts the operator and the argument before the message of the exception that is set.
static bool reword(PyObject *kind, const opgen_op *op, int arg, const char *pattern) {
    if (!PyErr_ExceptionMatches(PyExc_Exception) || PyErr_ExceptionMatches(PyExc_MemoryError))
        return false;
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    refuse(kind ? kind : type, op, arg, pattern, error);
    Py_XDECREF(type), Py_XDECREF(error), Py_XDECREF(traceback);
    return false;
}

// ---- Numbers ------------------------------------------------------------------------------------

static opgen_arg integer_arg(PyObject *integer) {
    int overflow;
    long long value = PyLong_AsLongLongAndOverflow(integer, &overflow);
    if (!overflow)
        return opgen_arg_int(value);
    unsigned long long natural = PyLong_AsUnsignedLongLong(integer);
    if (!PyErr_Occurred())
        return opgen_arg_uint(natural);
    PyErr_Clear();
    double real = PyLong_AsDouble(integer); // no integer type holds it, and a float may
    return opgen_arg_float(real == -0x1p63 ? nextafter(real, -INFINITY) : real);
}

static bool bind_number(const opgen_op *op, int arg, PyObject *value, opgen_arg *packed) {
    // float() would take a tensor, wait for the GPU, and drop its gradient.
    bool is_plain = PyFloat_Check(value) || PyLong_Check(value);
    if (!is_plain && (PyObject_HasAttrString(value, "__dlpack__") || !PyNumber_Check(value)))
        return refuse_type(op, arg, "a number", value);
    if (PyIndex_Check(value)) {
        PyObject *integer = PyNumber_Index(value);
        if (integer)
            *packed = integer_arg(integer);
        Py_XDECREF(integer);
    } else {
        *packed = opgen_arg_float(PyFloat_AsDouble(value));
    }
    if (!PyErr_Occurred())
        return true;
    bool is_too_large = PyErr_ExceptionMatches(PyExc_OverflowError);
    return reword(is_too_large ? PyExc_ValueError : PyExc_TypeError, op, arg, "is unusable: %S");
}

// ---- Arrays -------------------------------------------------------------------------------------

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
    if (managed->version.major != DLPACK_MAJOR_VERSION)
        return PyErr_Format(PyExc_BufferError, "DLPack %u is too new", managed->version.major);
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
    PyObject *capsule;
    int true_type;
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

static bool bind_array(Arguments *bound, int arg, PyObject *array, Slot *slot) {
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

// ---- Lists --------------------------------------------------------------------------------------

static bool is_list(PyObject *value) {
    return value && (PyList_Check(value) || PyTuple_Check(value));
}

static bool put_in_order(const opgen_op *op, PyObject *given, PyObject *outs, PyObject **values) {
    Py_ssize_t next_given = 0, next_out = 0;
    for (int arg = 0; arg < op->arg_count; arg++)
        if (op->args[arg].role != OPGEN_OUT)
            values[arg] = PyTuple_GetItem(given, next_given++);
        else
            values[arg] = PyTuple_Size(outs) ? PyTuple_GetItem(outs, next_out++) : NULL;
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
        if (values[arg] && is_written(op, arg) && !is_list(values[arg]))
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

static bool bind_value(Arguments *bound, int arg, PyObject *value) {
    opgen_role role = bound->op->args[arg].role;
    opgen_arg *packed = &bound->args[bound->used];
    Slot *slot = next_slot(bound);
    if (!value || (value == Py_None && (role == OPGEN_POINTER || role == OPGEN_CONST_POINTER))) {
        *packed = value ? opgen_arg_pointer(NULL) : (opgen_arg){0};
        return true;
    }
    if (role == OPGEN_SCALAR)
        return bind_number(bound->op, arg, value, packed);
    *packed = opgen_arg_tensor((const opgen_tensor *)&slot->tensor);
    return bind_array(bound, arg, value, slot);
}

static bool bind_item(Arguments *bound, int arg, PyObject *list, Py_ssize_t at) {
    PyObject *item = PySequence_GetItem(list, at);
    bool succeeded = item && bind_value(bound, arg, item);
    Py_XDECREF(item);
    return succeeded;
}

bool bind_arguments(Arguments *bound, Room *room, PyObject *given, PyObject *outs, PyObject *like) {
    PyObject *values[OPGEN_MAX_ARGS] = {0};
    if (!put_in_order(bound->op, given, outs, values) || !count_lists(bound, values) ||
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
    Py_XDECREF(bound->framework);
    Py_XDECREF(bound->screens);
    if (bound->args != room->args) {
        PyMem_Free(bound->args);
        PyMem_Free(bound->slots);
    }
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
