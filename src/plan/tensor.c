// Whether a caller's tensor makes sense by itself.
#include "planner.h"

#include <inttypes.h>
#include <string.h>

// Of counts and of spans. No memory is this large, and sums of a few such cannot overflow.
#define LARGEST (INT64_C(1) << 59)

static bool is_on_device(const opgen_tensor *tensor, const opgen_device *device) {
    int32_t type = tensor->device.device_type;
    if (device->backend == OPGEN_CPU)
        return type == OPGEN_DLPACK_CPU || type == OPGEN_DLPACK_CUDA_HOST;
    return type == OPGEN_DLPACK_CUDA_MANAGED ||
           (type == OPGEN_DLPACK_CUDA && tensor->device.device_id == device->ordinal);
}

static Phrase device_phrase(int type, int id) {
    Phrase phrase = {""};
    if (type == OPGEN_DLPACK_CPU || type == OPGEN_DLPACK_CUDA_HOST)
        opgen_add_to_phrase(&phrase, "the CPU");
    else if (type == OPGEN_DLPACK_CUDA || type == OPGEN_DLPACK_CUDA_MANAGED)
        opgen_add_to_phrase(&phrase, "GPU %d", id);
    else
        opgen_add_to_phrase(&phrase, "a device of DLPack type %d", type);
    return phrase;
}

static opgen_status check_device(const opgen_queue *queue, const opgen_op *op, int arg,
                                 const opgen_tensor *tensor) {
    const opgen_device *device = opgen_queue_device(queue);
    if (is_on_device(tensor, device))
        return OPGEN_OK;
    int queue_type = device->backend == OPGEN_CPU ? OPGEN_DLPACK_CPU : OPGEN_DLPACK_CUDA;
    return opgen_refuse(OPGEN_ERROR_VALUE, op, arg, "is on %s, and the queue is on %s",
                        device_phrase(tensor->device.device_type, tensor->device.device_id).text,
                        device_phrase(queue_type, device->ordinal).text);
}

// Empty axes are left out, so that no product of some of the extents overflows either.
bool opgen_is_countable(const int64_t *shape, int rank) {
    int64_t count = 1;
    for (int axis = 0; axis < rank; axis++)
        if (__builtin_mul_overflow(count, shape[axis] ? shape[axis] : 1, &count))
            return false;
    return count <= LARGEST;
}

opgen_status opgen_check_count(const opgen_op *op, int64_t n) {
    if (n >= 0 && n <= LARGEST)
        return OPGEN_OK;
    return opgen_refuse(OPGEN_ERROR_VALUE, op, WHOLE_CALL, "n is %s, %" PRId64,
                        n < 0 ? "negative" : "too large", n);
}

opgen_status opgen_check_shape(const opgen_op *op, int arg, const opgen_tensor *tensor) {
    if (tensor->ndim < 0 || tensor->ndim > OPGEN_MAX_RANK)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, arg, "has rank %d, outside 0 to %d",
                            tensor->ndim, OPGEN_MAX_RANK);
    if (tensor->ndim > 0 && !tensor->shape)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, arg, "has rank %d and a NULL shape",
                            tensor->ndim);
    bool is_negative = false;
    for (int axis = 0; axis < tensor->ndim; axis++)
        is_negative |= tensor->shape[axis] < 0;
    if (is_negative || !opgen_is_countable(tensor->shape, tensor->ndim))
        return opgen_refuse(OPGEN_ERROR_VALUE, op, arg, "has %s in its shape, %s",
                            is_negative ? "a negative extent" : "too many elements",
                            opgen_tuple_phrase(tensor->shape, tensor->ndim).text);
    return OPGEN_OK;
}

static void spell_out(const opgen_tensor *tensor, View *view) {
    view->rank = tensor->ndim;
    view->shape = tensor->shape;
    view->size = 1;
    view->is_contiguous = true;
    for (int axis = view->rank - 1; axis >= 0; view->size *= view->shape[axis--]) {
        int64_t stride = tensor->strides ? tensor->strides[axis] : view->size;
        view->strides[axis] = view->shape[axis] == 1 ? 0 : stride;
        view->is_contiguous &= view->shape[axis] == 1 || stride == view->size;
    }
    if (view->size == 0) { // so its strides mean nothing
        memset(view->strides, 0, sizeof view->strides);
        view->is_contiguous = true;
    }
}

static bool find_reach(View *view, int64_t element_size) {
    view->below = 0;
    if (view->is_contiguous)
        return !__builtin_mul_overflow(view->size, element_size, &view->above) &&
               view->above <= LARGEST;
    view->above = element_size;
    for (int axis = 0; axis < view->rank; axis++) {
        int64_t bytes;
        if (__builtin_mul_overflow(view->strides[axis], view->shape[axis] - 1, &bytes) ||
            __builtin_mul_overflow(bytes, element_size, &bytes) || bytes < -LARGEST ||
            bytes > LARGEST)
            return false;
        *(bytes < 0 ? &view->below : &view->above) += magnitude(bytes);
        if (view->below + view->above > LARGEST)
            return false;
    }
    return true;
}

opgen_status opgen_view_tensor(const Call *call, int arg, const opgen_tensor *tensor, View *view) {
    const opgen_op *op = call->op;
    if (!tensor)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, arg, "is a NULL tensor");
    view->type = opgen_tensor_type(tensor);
    if (view->type == OPGEN_NO_TYPE)
        return opgen_refuse(OPGEN_ERROR_TYPE, op, arg,
                            "has a type that opgen lacks: DLPack code %d, %d bits, %d lanes",
                            tensor->dtype.code, tensor->dtype.bits, tensor->dtype.lanes);
    if (call->queue)
        TRY(check_device(call->queue, op, arg, tensor));
    TRY(opgen_check_shape(op, arg, tensor));
    spell_out(tensor, view);
    if (!find_reach(view, tensor->dtype.bits / 8))
        return opgen_refuse(OPGEN_ERROR_VALUE, op, arg,
                            "exceeds the address space: shape %s, strides %s",
                            opgen_tuple_phrase(view->shape, view->rank).text,
                            opgen_tuple_phrase(view->strides, view->rank).text);
    return OPGEN_OK;
}
