/* The opgen runtime: queues, errors, and calls through a library's dispatch table. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OPGEN_API __attribute__((visibility("default")))

enum { OPGEN_MAX_ARGS = 32, OPGEN_MAX_RANK = 16 };

/* ---- Errors ---------------------------------------------------------------------------------- */

typedef enum opgen_status {
    OPGEN_OK = 0,                /* on CUDA: queued */
    OPGEN_ERROR_TYPE = 1,        /* a wrong element type, or a wrong kind or number of arguments */
    OPGEN_ERROR_VALUE = 2,       /* a wrong shape, pointer or option, or a failed `require` */
    OPGEN_ERROR_UNSUPPORTED = 3, /* a valid request that this build or back end cannot serve */
    OPGEN_ERROR_MEMORY = 4,
    OPGEN_ERROR_DEVICE = 5,       /* CUDA is missing, or refused */
    OPGEN_ERROR_NOT_COMPILED = 6, /* the call's kernel is missing, and could not be compiled */
} opgen_status;

/* The cause of this thread's latest failure, or "". Valid until its next one. */
OPGEN_API const char *opgen_last_error(void);

/* ---- Queues ---------------------------------------------------------------------------------- */

typedef enum opgen_backend { OPGEN_AUTO = 0, OPGEN_CPU = 1, OPGEN_CUDA = 2 } opgen_backend;

/* A device, a stream and scratch memory. One thread uses a queue at a time. */
typedef struct opgen_queue opgen_queue;

/* `stream` is a cudaStream_t, which the queue borrows. NULL is the legacy default stream. */
OPGEN_API opgen_status opgen_queue_create(opgen_queue **queue, opgen_backend backend, int device,
                                          void *stream);
OPGEN_API opgen_status opgen_queue_destroy(opgen_queue *queue);
/* Later calls go to `stream`. Nothing orders them after the earlier ones, and nothing waits. */
OPGEN_API opgen_status opgen_queue_set_stream(opgen_queue *queue, void *stream);
/* Promises that the queue's present stream will be synchronised before it is destroyed. From sm_90
 * its kernels can then use programmatic dependent launch, which speeds up small calls. */
OPGEN_API void opgen_queue_promise_sync(opgen_queue *queue);
/* Lets the queue's calls compile specialised GPU kernels with NVRTC, and keep them in the cache. */
OPGEN_API opgen_status opgen_queue_specialize(opgen_queue *queue, bool is_allowed);
OPGEN_API opgen_backend opgen_queue_backend(const opgen_queue *queue);
OPGEN_API const char *opgen_queue_device_name(const opgen_queue *queue);
/* "avx512", "avx2" or "baseline": the CPU's best, or what $OPGEN_CPU_INSTRUCTIONS names. */
OPGEN_API const char *opgen_cpu_instructions(void);

/* Conveniences: operators take any pointer that is valid on the queue's device. */
OPGEN_API opgen_status opgen_alloc(opgen_queue *queue, void **memory, size_t bytes);
OPGEN_API opgen_status opgen_free(opgen_queue *queue, void *memory);
/* In any direction, after the queue's earlier work, and done on return. */
OPGEN_API opgen_status opgen_copy(opgen_queue *queue, void *to, const void *from, size_t bytes);
/* Waits for the queue's stream. This and opgen_copy return a `require` that failed on a GPU. */
OPGEN_API opgen_status opgen_sync(opgen_queue *queue);

/* ---- Element types --------------------------------------------------------------------------- */

typedef enum opgen_type {
    OPGEN_NO_TYPE = 0,
    OPGEN_BOOL = 1,
    OPGEN_I8 = 2,
    OPGEN_I16 = 3,
    OPGEN_I32 = 4,
    OPGEN_I64 = 5,
    OPGEN_U8 = 6,
    OPGEN_U16 = 7,
    OPGEN_U32 = 8,
    OPGEN_U64 = 9,
    OPGEN_F16 = 10,
    OPGEN_BF16 = 11,
    OPGEN_F32 = 12,
    OPGEN_F64 = 13,
    OPGEN_F8E4M3 = 14,
    OPGEN_F8E5M2 = 15,
    OPGEN_C64 = 16,
    OPGEN_C128 = 17,
    OPGEN_STRUCT = 18, /* a TYPE. Its tensor is of u8, with a last axis of its size */
} opgen_type;

/* Complex scalars, for typed calls. */
typedef struct opgen_c64 {
    float real, imag;
} opgen_c64;
typedef struct opgen_c128 {
    double real, imag;
} opgen_c128;

OPGEN_API const char *opgen_type_name(opgen_type type); /* NULL if it is none */
OPGEN_API size_t opgen_type_size(opgen_type type);      /* 0 if it is none */

/* ---- The dispatch table ---------------------------------------------------------------------- */

typedef struct opgen_library opgen_library; /* from ops_library() */
typedef struct opgen_op opgen_op;

typedef enum opgen_kind {
    OPGEN_NO_KIND = 0,
    OPGEN_MAP = 1,
    OPGEN_REDUCE = 2,
    OPGEN_SCAN = 3,
    OPGEN_SCATTER = 4,
    OPGEN_KERNEL = 5,
    OPGEN_ROW = 6,
    OPGEN_SELECT = 7,
    OPGEN_SORT = 8,
} opgen_kind;

typedef enum opgen_role {
    OPGEN_NO_ROLE = 0,
    OPGEN_IN = 1,
    OPGEN_OUT = 2,
    OPGEN_INOUT = 3,
    OPGEN_LOOKUP = 4,
    OPGEN_UNIFORM = 5,
    OPGEN_TARGET = 6,
    OPGEN_SCALAR = 7,
    OPGEN_POINTER = 8, /* of a KERNEL; its type is OPGEN_NO_TYPE for void * */
    OPGEN_CONST_POINTER = 9,
    OPGEN_OPAQUE = 10, /* of a KERNEL: a value that is passed by its address on the host */
} opgen_role;

/* How many values an argument has, in a call whose arrays broadcast to one shape. */
typedef enum opgen_extent {
    OPGEN_EXTENT_NONE = 0,    /* it is no array */
    OPGEN_EXTENT_ELEMENT = 1, /* one for each element */
    OPGEN_EXTENT_ROW = 2,     /* one for each place along the axes that are not folded */
    OPGEN_EXTENT_WHOLE = 3,   /* any number along one axis, which the operator indexes itself */
    OPGEN_EXTENT_SINGLE = 4,
    OPGEN_EXTENT_UNKNOWN = 5,
    OPGEN_EXTENT_COLUMN = 6,  /* one for each place along the folded axes */
    OPGEN_EXTENT_FRONT = 7,   /* contiguous room for one for each element, filled from its start */
    OPGEN_EXTENT_SEGMENT = 8, /* one for each segment, along one axis */
    OPGEN_EXTENT_FOLDED = 9,  /* as many as another argument has: see opgen_op_arg_like */
    OPGEN_EXTENT_SORTED = 10, /* one for each element that a SORT stores, at its new position */
} opgen_extent;

/* Given NULL or an index out of range, each of these returns NULL or zero. Names are stable from
 * one build to the next; indices are not. */
OPGEN_API const opgen_op *opgen_find(const opgen_library *library, const char *name);
OPGEN_API const char *opgen_library_prefix(const opgen_library *library);
OPGEN_API int opgen_library_op_count(const opgen_library *library);
OPGEN_API const opgen_op *opgen_library_op(const opgen_library *library, int index);

OPGEN_API const char *opgen_op_name(const opgen_op *op);
OPGEN_API const char *opgen_op_doc(const opgen_op *op);
OPGEN_API opgen_kind opgen_op_kind(const opgen_op *op);
OPGEN_API int opgen_op_arg_count(const opgen_op *op);
OPGEN_API const char *opgen_op_arg_name(const opgen_op *op, int arg);
OPGEN_API opgen_role opgen_op_arg_role(const opgen_op *op, int arg);
OPGEN_API opgen_extent opgen_op_arg_extent(const opgen_op *op, int arg);
/* The argument whose shape a `folded` output or a derived gradient has, or else -1. */
OPGEN_API int opgen_op_arg_like(const opgen_op *op, int arg);
/* The argument that `segments` names, or else -1. */
OPGEN_API int opgen_op_offsets(const opgen_op *op);
/* The types that T stands for, and an argument's type in the first instance where T is `t`. */
OPGEN_API int opgen_op_type_count(const opgen_op *op);
OPGEN_API opgen_type opgen_op_type(const opgen_op *op, int index);
OPGEN_API opgen_type opgen_op_arg_type(const opgen_op *op, int arg, opgen_type t);
/* An instance is a combination of types. Unless there are further axes, each T has one. */
OPGEN_API int opgen_op_instance_count(const opgen_op *op);
OPGEN_API opgen_type opgen_op_instance_type(const opgen_op *op, int instance, int arg);
/* The bytes of one of its elements, which only this can tell of a struct. */
OPGEN_API size_t opgen_op_instance_size(const opgen_op *op, int instance, int arg);

/* ---- Calls by table -------------------------------------------------------------------------- */

/* The memory layout and the codes are those of DLPack's DLTensor. */
typedef struct opgen_tensor {
    void *data;
    struct {
        int32_t device_type, device_id;
    } device;
    int32_t ndim;
    struct {
        uint8_t code, bits;
        uint16_t lanes;
    } dtype;
    const int64_t *shape;
    const int64_t *strides; /* in elements; NULL is dense and row-major */
    uint64_t byte_offset;
} opgen_tensor;

/* Describes memory on the queue's device. Borrows `shape` and `strides`. */
OPGEN_API opgen_tensor opgen_tensor_make(const opgen_queue *queue, const void *data,
                                         opgen_type type, int ndim, const int64_t *shape,
                                         const int64_t *strides);
OPGEN_API opgen_type opgen_tensor_type(const opgen_tensor *tensor);

typedef enum opgen_arg_kind {
    OPGEN_ARG_TENSOR = 1,
    OPGEN_ARG_FLOAT = 2,
    OPGEN_ARG_INT = 3,
    OPGEN_ARG_UINT = 4,
    OPGEN_ARG_POINTER = 5,
    OPGEN_ARG_COMPLEX = 6, /* by its address */
} opgen_arg_kind;

typedef struct opgen_arg {
    opgen_arg_kind kind;
    union {
        const opgen_tensor *tensor;
        double real;
        int64_t integer;
        uint64_t natural;
        const void *pointer;
    } value;
} opgen_arg;

#ifdef __CUDACC__
#define OPGEN_ANYWHERE __host__ __device__
#else
#define OPGEN_ANYWHERE
#endif
#define OPGEN_DEFINE_ARG(suffix, type, arg_kind, member)                                           \
    OPGEN_ANYWHERE static inline opgen_arg opgen_arg_##suffix(type value) {                        \
        opgen_arg arg = {arg_kind, {NULL}};                                                        \
        arg.value.member = value;                                                                  \
        return arg;                                                                                \
    }
OPGEN_DEFINE_ARG(tensor, const opgen_tensor *, OPGEN_ARG_TENSOR, tensor)
OPGEN_DEFINE_ARG(float, double, OPGEN_ARG_FLOAT, real)
OPGEN_DEFINE_ARG(int, int64_t, OPGEN_ARG_INT, integer)
OPGEN_DEFINE_ARG(uint, uint64_t, OPGEN_ARG_UINT, natural)
OPGEN_DEFINE_ARG(pointer, const void *, OPGEN_ARG_POINTER, pointer)
OPGEN_DEFINE_ARG(complex, const opgen_c128 *, OPGEN_ARG_COMPLEX, pointer)
#undef OPGEN_DEFINE_ARG
#undef OPGEN_ANYWHERE

/* A field that is zero, or lies beyond `size`, has its default. */
typedef struct opgen_options {
    uint32_t size;   /* sizeof(opgen_options) */
    opgen_type type; /* T, or the first type axis that the inputs leave open */
    int64_t n;       /* the number of elements of an operator that has no array */
    int64_t batch;   /* this many argument lists lie end to end */
    const int *axes; /* to fold; a negative one counts from the end. NULL is all, or a row's last */
    int64_t naxes;
} opgen_options;

#define OPGEN_OPTIONS(...) ((opgen_options){.size = sizeof(opgen_options), __VA_ARGS__})

/* `arg_count` is the length of one list. `options` may be NULL. Nothing is kept after the call. */
OPGEN_API opgen_status opgen_call(opgen_queue *queue, const opgen_op *op, const opgen_arg *args,
                                  int arg_count, const opgen_options *options);

#ifdef __cplusplus
}
#endif
