// Element types, and their DLPack codes in a tensor.
#include <opgen/tables.h>

static const struct opgen_type_info *info(opgen_type type) {
    return &opgen_types[(unsigned)type < OPGEN_COUNT_OF(opgen_types) ? type : OPGEN_NO_TYPE];
}

const char *opgen_type_name(opgen_type type) {
    return info(type)->name;
}

size_t opgen_type_size(opgen_type type) {
    return info(type)->bits / 8;
}

opgen_type opgen_tensor_type(const opgen_tensor *tensor) {
    if (!tensor || tensor->dtype.lanes != 1)
        return OPGEN_NO_TYPE;
    for (int type = OPGEN_BOOL; type < OPGEN_COUNT_OF(opgen_types); type++)
        if (opgen_types[type].dlpack_code == tensor->dtype.code &&
            opgen_types[type].bits == tensor->dtype.bits)
            return (opgen_type)type;
    return OPGEN_NO_TYPE;
}

opgen_tensor opgen_tensor_make(const opgen_queue *queue, const void *data, opgen_type type,
                               int ndim, const int64_t *shape, const int64_t *strides) {
    bool on_gpu = opgen_queue_backend(queue) == OPGEN_CUDA;
    return (opgen_tensor){
        .data = (void *)data,
        .device = {on_gpu ? OPGEN_DLPACK_CUDA : OPGEN_DLPACK_CPU,
                   on_gpu ? opgen_queue_device(queue)->ordinal : 0},
        .ndim = ndim,
        .dtype = {info(type)->dlpack_code, info(type)->bits, 1},
        .shape = shape,
        .strides = strides,
    };
}
