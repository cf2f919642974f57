// Whether a caller's tensor makes sense by itself.
#include "planner.h"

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
        add_to_phrase(&phrase, "the CPU");
    else if (type == OPGEN_DLPACK_CUDA || type == OPGEN_DLPACK_CUDA_MANAGED)
        add_to_phrase(&phrase, "GPU %d", id);
    else
        add_to_phrase(&phrase, "a device of DLPack type %d", type);
    return phrase;
}

static opgen_status check_device(const opgen_queue *queue, const opgen_op *op, int arg,
                                 const opgen_tensor *tensor) {
    const opgen_device *device = opgen_queue_device(queue);
    if (is_on_device(tensor, device))
        return OPGEN_OK;
    int queue_type = device->backend == OPGEN_CPU ? OPGEN_DLPACK_CPU : OPGEN_DLPACK_CUDA;
    return refuse(OPGEN_ERROR_VALUE, op, arg, "is on %s, and the queue is on %s",
                  device_phrase(tensor->device.device_type, tensor->device.device_id).text,
                  device_phrase(queue_type, device->ordinal).text);
}

static opgen_status check_shape(const opgen_op *op, int arg, const opgen_tensor *tensor) {
    if (tensor->ndim < 0 || tensor->ndim > OPGEN_MAX_RANK)
        return refuse(OPGEN_ERROR_VALUE, op, arg, "has rank %d, outside 0 to %d", tensor->ndim,
                      OPGEN_MAX_RANK);
    if (tensor->ndim > 0 && !tensor->shape)
        return refuse(OPGEN_ERROR_VALUE, op, arg, "has rank %d and a NULL shape", tensor->ndim);
    int64_t count = 1; // without the empty axes, so that no partial product overflows either
    for (int axis = 0; axis < tensor->ndim; axis++) {
        int64_t extent = tensor->shape[axis];
        if (extent < 0 || __builtin_mul_overflow(count, extent ? extent : 1, &count))
            return refuse(OPGEN_ERROR_VALUE, op, arg, "has %s in its shape, %s",
                          extent < 0 ? "a negative extent" : "too many elements",
                          tuple_phrase(tensor->shape, tensor->ndim).text);
    }
    return OPGEN_OK;
}

opgen_status check_tensor(const opgen_queue *queue, const opgen_op *op, int arg,
                          const opgen_tensor *tensor) {
    if (!tensor)
        return refuse(OPGEN_ERROR_VALUE, op, arg, "is a NULL tensor");
    if (opgen_tensor_type(tensor) == OPGEN_NO_TYPE)
        return refuse(OPGEN_ERROR_TYPE, op, arg,
                      "has a type that opgen lacks: DLPack code %d, %d bits, %d lanes",
                      tensor->dtype.code, tensor->dtype.bits, tensor->dtype.lanes);
    TRY(check_device(queue, op, arg, tensor));
    return check_shape(op, arg, tensor);
}
