/* Where libopgen meets a generated library. It is not for users. */
#pragma once

#include <opgen.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Raise this with any change to this file. A library with another number is refused. */
enum { OPGEN_ABI = 4 };

/* Sets the last error, which tells the user to rebuild, unless `abi` is that of libopgen. */
OPGEN_API opgen_status opgen_check_abi(int abi, const char *name);

typedef struct opgen_parameter {
    const char *name;
    opgen_role role;
} opgen_parameter;

/* What an `out` argument must be. */
typedef struct opgen_result {
    opgen_type type;
    int rank;
    int64_t shape[OPGEN_MAX_RANK];
} opgen_result;

/* An array's shape in terms of the one that a call's arrays broadcast to. Each source is an axis of
 * that, or else one of these. */
enum {
    OPGEN_AXIS_ONE = -1,
    OPGEN_AXIS_ELEMENTS = -2,
    OPGEN_AXIS_SEGMENTS = -3,
    OPGEN_AXIS_FIRST = -4
};
typedef struct opgen_shape_rule {
    int rank;
    int8_t source[OPGEN_MAX_RANK];
} opgen_shape_rule;

/* For a caller whose extents are symbols, and which so must work out shapes by itself. */
typedef struct opgen_shape_rules {
    unsigned folded; /* a bit for each axis */
    /* By opgen_extent: without the axes along which such an array does not move, and with them. */
    opgen_shape_rule of[OPGEN_EXTENT_SORTED + 1][2];
} opgen_shape_rules;

/* An extent that an entry gives: a constant, or else ~ the scalar argument that has it. */
typedef int64_t opgen_size;

/* Of an argument that is a small array. */
enum { OPGEN_INNER_RANK = 3, OPGEN_MOST_INNER_VALUES = 128 };
typedef struct opgen_inner_shape {
    int rank;
    opgen_size extent[OPGEN_INNER_RANK];
} opgen_inner_shape;

/* A TYPE of the list. */
typedef struct opgen_struct {
    const char *name;
    size_t size, alignment;
} opgen_struct;

/* One for each operator, instance and back end. Only its own library knows what a plan is. */
struct opgen_plan;
typedef opgen_status (*opgen_launcher)(const struct opgen_plan *plan);

enum { OPGEN_LARGEST_STATE = 128, OPGEN_LARGEST_RESULT = 16 }; /* bytes, of a fold */
enum { OPGEN_MOST_ROUNDS = 80 };                               /* of a pass that is repeated */
enum { OPGEN_LIKE_NONE = -1 };                                 /* one value */

struct opgen_op {
    const char *name, *doc;
    opgen_kind kind;
    int arg_count;
    const opgen_parameter *args;
    const opgen_extent *extents; /* of each argument */
    int type_count;
    const opgen_type *types;           /* a row for each instance: T, then each argument's type */
    const opgen_launcher *cpu, *gpu;   /* by instance; NULL where that back end is missing */
    const struct opgen_source *source; /* for NVRTC, or NULL */

    /* Each library plans its own calls, which keeps plans out of this interface. */
    opgen_status (*call)(opgen_queue *queue, const opgen_op *op, const opgen_arg *args,
                         int arg_count, const opgen_options *options);
    /* Which instance one list would call, and a result for each `out`. In the list, one of those
     * may have no kind, and then either no tensor or one that gives only its shape. It needs no
     * device, and reads no data. */
    opgen_status (*describe)(const opgen_op *op, const opgen_arg *args,
                             const opgen_options *options, bool keeps_axes, int *instance,
                             opgen_result *results);
    /* For a call of that rank. `shape` spells its shape, for messages. */
    opgen_status (*shape_rules)(const opgen_op *op, int rank, const char *shape,
                                const opgen_options *options, opgen_shape_rules *rules);

    const opgen_struct *const *structs; /* beside `types`, if any of those is OPGEN_STRUCT */
    const opgen_type *named_types;   /* in each instance, what a call's `type` names. NULL is T */
    const opgen_arg *defaults;       /* of each argument, all zero where it has none; or NULL */
    const char *const *requirements; /* the message for each `require` that can fail */
    const char *backward;            /* the name of the operator that gives its gradient */

    /* Each of these has a bit for each argument. */
    uint32_t foldable;  /* outputs that some call can fold, as kernel/folded.hpp lists them */
    uint32_t folded;    /* those that always have the shape of their `like` */
    uint32_t gradients; /* of a derived backward, given or wanted. Each may be NULL */
    uint32_t unchanged; /* wanted ones which, unless they fold, equal the one that is given */
    const int8_t *like; /* for each foldable output: an input, or OPGEN_LIKE_NONE */
    bool always_folds;  /* it has a `folded` or an `inout row` */

    uint32_t small;                 /* a bit for each argument that is a small array */
    const opgen_inner_shape *inner; /* of each argument, if any is */
    bool has_first;                 /* a SORT stores only the `first` so many */
    opgen_size first;

    int choice_count; /* so many last arguments are value axes, by which a launcher chooses */
    int offsets;      /* the argument that cuts it into segments, if it is ragged */
    bool is_ragged, is_ordered;
    bool uses_position, uses_count, uses_row_index; /* a body's `i`, `n` and `row_index` */
    bool widens;         /* of the instances that fit a call, it takes the last */
    bool rounds_updates; /* so the order of a SCATTER's atomics shows in a floating-point target */
};

static inline const opgen_type *opgen_type_row(const opgen_op *op, int instance) {
    return op->types + (ptrdiff_t)instance * (1 + op->arg_count);
}

/* The first two members stay where they are, so that any libopgen can refuse any library. */
struct opgen_library {
    int abi;
    const char *prefix;
    int op_count;
    const opgen_op *const *ops;    /* sorted by name */
    struct opgen_program *program; /* NULL if it has nothing for NVRTC, and is not lazy */
};

/* Sets this thread's last error, and returns `status`. */
OPGEN_API __attribute__((format(printf, 2, 3))) opgen_status opgen_fail(opgen_status status,
                                                                        const char *pattern, ...);

/* DLPack's device types. */
enum {
    OPGEN_DLPACK_CPU = 1,
    OPGEN_DLPACK_CUDA = 2,
    OPGEN_DLPACK_CUDA_HOST = 3,
    OPGEN_DLPACK_CUDA_MANAGED = 13,
};

typedef struct opgen_device {
    opgen_backend backend;
    int ordinal;
    void *stream;
    int processors;   /* threads of the CPU, or multiprocessors of the GPU */
    int architecture; /* 90 for sm_90 */
    int shared_bytes; /* the most that a block may have */
    unsigned forced;  /* OPGEN_FORCE_ bits of plan.h, by which tests choose a kernel variant */
    int cache_bytes;  /* of the GPU's L2 */
    const struct opgen_tuning *tuning; /* for the scheduler, or NULL for its defaults */
    bool may_compile;                  /* as opgen_queue_specialize() has said */
    /* Mapped host memory. A kernel whose `require` fails stores here the address of an element of
     * its operator's `requirements`. */
    const char *const **failure;
} opgen_device;

OPGEN_API __attribute__((const)) const opgen_device *opgen_queue_device(const opgen_queue *queue);
OPGEN_API void opgen_queue_force(opgen_queue *queue, unsigned forced);
OPGEN_API void opgen_queue_tune(opgen_queue *queue, const struct opgen_tuning *tuning);

/* As opgen_sync(), for all the streams of the queue's context. */
OPGEN_API opgen_status opgen_sync_device(opgen_queue *queue);

/* Calls `work` with the queue's GPU current, and restores the caller's afterwards. If an earlier
 * kernel has reported a failure, it returns that instead. */
OPGEN_API opgen_status opgen_on_device(opgen_queue *queue, opgen_status (*work)(const void *),
                                       const void *context);

/* A __global__ function that starts with opgen::gpu::await_stream(). Static, in its library. */
typedef struct opgen_kernel {
    int (*find)(void **handle);     /* gets its cudaKernel_t, and returns a cudaError_t */
    const char *(*built_for)(void); /* the architectures that it has code for */
    struct opgen_binary *binary;    /* in place of those two, if NVRTC has compiled it */
    unsigned id;                    /* zero, until libopgen numbers it */
} opgen_kernel;

enum { OPGEN_COUNTERS = 1024, OPGEN_PARTIAL_BYTES = 512 << 10 };

/* Memory through which the blocks of one kernel share partials and tile status. It is reused with
 * no clearing. */
typedef struct opgen_scratch {
    uint32_t *counters; /* OPGEN_COUNTERS zeros, which the kernel must leave as zeros */
    void *partials;     /* of anything. More than OPGEN_PARTIAL_BYTES makes the scratch grow */
    uint64_t
        *tile_status; /* words whose high half is an epoch: never this one, until it is posted */
    uint32_t epoch;
} opgen_scratch;

typedef struct opgen_launch {
    const char *name, *kernel_name; /* the first is the operator's */
    opgen_kernel *kernel;
    unsigned blocks, threads, shared_bytes;
    void *parameter;
    opgen_scratch *scratch; /* NULL, or the part of that to fill in before the launch */
    size_t partial_bytes, status_words;
    const char *why_not_specialized;
    size_t cluster; /* of so many blocks, from sm_90; or zero */
} opgen_launch;

/* Tells `observe` of each later launch, until that is NULL again. */
typedef void (*opgen_observer)(void *context, const opgen_launch *launch);
OPGEN_API void opgen_queue_observe(opgen_queue *queue, opgen_observer observe, void *context);

/* The seconds that `work` takes on the queue, called back to back: the least of a few rounds. */
OPGEN_API opgen_status opgen_time(opgen_queue *queue, opgen_status (*work)(const void *),
                                  const void *context, double *seconds);
/* The same for a copy of so many bytes, within the device's memory. */
OPGEN_API opgen_status opgen_time_copy(opgen_queue *queue, size_t bytes, double *seconds);

/* Only within opgen_on_device(). */
OPGEN_API opgen_status opgen_queue_launch(opgen_queue *queue, const opgen_launch *launch);

/* Calls `work` with so many bytes of the queue's scratch memory, aligned to 16. On a GPU they are
 * for the kernels that it launches, which must ask for no scratch of their own. */
typedef opgen_status (*opgen_borrower)(const void *context, void *memory);
OPGEN_API opgen_status opgen_with_scratch(opgen_queue *queue, const char *name, size_t bytes,
                                          opgen_borrower work, const void *context);

/* The same with other memory, so that `work` may use the scratch too. */
OPGEN_API opgen_status opgen_with_temporary(opgen_queue *queue, const char *name, size_t bytes,
                                            opgen_borrower work, const void *context);

/* Memory for each of opgen_thread_count() threads of the CPU to work in, aligned to 64. A queue
 * starts with OPGEN_WORKSPACE_BYTES each, and a loan has at least those. */
enum { OPGEN_WORKSPACE_BYTES = 2 << 20 };
typedef struct opgen_workspaces opgen_workspaces;
OPGEN_API opgen_status opgen_borrow_workspaces(opgen_queue *queue, const char *name, size_t bytes,
                                               opgen_workspaces **all);
OPGEN_API void opgen_return_workspaces(opgen_queue *queue, opgen_workspaces *all);
OPGEN_API char *opgen_workspace(opgen_workspaces *all, int64_t thread);

/* Words a CUresult or cudaError_t from a launch as the last error. */
OPGEN_API opgen_status opgen_launch_failed(const opgen_queue *queue, const char *name,
                                           const char *built_for, int error);

typedef enum opgen_instructions { OPGEN_BASELINE, OPGEN_AVX2, OPGEN_AVX512 } opgen_instructions;

/* What the CPU back end uses. It is chosen as libopgen loads, and tests may lower it between calls.
 */
OPGEN_API extern opgen_instructions opgen_instruction_set;

/* So many would take part in opgen_parallel_for(), if this thread called it now. */
OPGEN_API int opgen_thread_count(void);

/* Calls `work` for each part in [0, parts), on the CPU's threads, with the default
 * floating-point modes. */
OPGEN_API void opgen_parallel_for(int64_t parts, void (*work)(const void *context, int64_t part),
                                  const void *context);

#ifdef __cplusplus
}
#endif
