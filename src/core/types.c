// Element types, and their DLPack codes in a tensor.
#include <opgen/runtime.h>

enum { INT = 0, UINT = 1, FLOAT = 2, BFLOAT = 4, BOOL = 6, E4M3FN = 10, E5M2 = 12 };

typedef struct {
    const char *name;
    uint8_t code, bits;
} TypeInfo;

// clang-format off
static const TypeInfo types[] = {
    [OPGEN_NO_TYPE] = {NULL,     0,      0},
    [OPGEN_BOOL]    = {"bool",   BOOL,   8},
    [OPGEN_I8]      = {"i8",     INT,    8},
    [OPGEN_I16]     = {"i16",    INT,    16},
    [OPGEN_I32]     = {"i32",    INT,    32},
    [OPGEN_I64]     = {"i64",    INT,    64},
    [OPGEN_U8]      = {"u8",     UINT,   8},
    [OPGEN_U16]     = {"u16",    UINT,   16},
    [OPGEN_U32]     = {"u32",    UINT,   32},
    [OPGEN_U64]     = {"u64",    UINT,   64},
    [OPGEN_F16]     = {"f16",    FLOAT,  16},
    [OPGEN_BF16]    = {"bf16",   BFLOAT, 16},
    [OPGEN_F32]     = {"f32",    FLOAT,  32},
    [OPGEN_F64]     = {"f64",    FLOAT,  64},
    [OPGEN_F8E4M3]  = {"f8e4m3", E4M3FN, 8},
    [OPGEN_F8E5M2]  = {"f8e5m2", E5M2,   8},
};
// clang-format on

enum { TYPE_LIMIT = sizeof types / sizeof *types };

static const TypeInfo *info(opgen_type type) {
    return &types[(unsigned)type < TYPE_LIMIT ? type : OPGEN_NO_TYPE];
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
    for (int type = OPGEN_BOOL; type < TYPE_LIMIT; type++)
        if (types[type].code == tensor->dtype.code && types[type].bits == tensor->dtype.bits)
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
        .dtype = {info(type)->code, info(type)->bits, 1},
        .shape = shape,
        .strides = strides,
    };
}
