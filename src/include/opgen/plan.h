/* Where a library's planner meets its kernels. Private to one library, and free to change. */
#pragma once

#include <opgen/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One argument of a call, checked against the operator's role and type for it. */
typedef struct opgen_operand {
    union {
        const void *data;
        double real;
        int64_t integer;
        uint64_t natural;
    };
    /* Of an array that is indexed. An opaque value has its bytes, or -1, and a complex scalar has
     * the bits of its imaginary part. */
    int64_t size, stride;
} opgen_operand;

static inline opgen_operand opgen_complex_operand(double real, double imag) {
    opgen_operand operand = {{NULL}, 0, 0};
    operand.real = real;
    __builtin_memcpy(&operand.size, &imag, sizeof imag);
    return operand;
}

/* Bits by which tests choose a variant of a kernel. */
enum {
    OPGEN_FORCE_LAYOUT = 1, /* the general kernels, even for contiguous arrays */
    OPGEN_FORCE_TILES = 2,
    OPGEN_FORCE_ALONG = 4,
    OPGEN_FORCE_ACROSS = 8,
    OPGEN_FORCE_SPLIT = 16, /* small tiles, and several blocks for one result, however short */
    OPGEN_FORCE_SHARED_BINS = 32,
    OPGEN_FORCE_GLOBAL_BINS = 64,
    OPGEN_FORCE_STREAMING = 128,
    OPGEN_FORCE_LARGE_TILES = 256, /* those of a long call */
    OPGEN_FORCE_GENERAL = 512,     /* no specialised kernel, which each of the above implies */
};

enum { OPGEN_MOST_ELEMENT_BYTES = 4096 }; /* of all its arrays together */

/* The column of `stride` that steps a body's `i`. Column a steps argument a. */
enum { OPGEN_POSITION = OPGEN_MAX_ARGS };

/* At least one axis, the innermost first. Strides count elements. */
typedef struct opgen_axes {
    int rank;
    int64_t size; /* the product of the extents */
    int64_t extent[OPGEN_MAX_RANK];
    int64_t stride[OPGEN_MAX_RANK][OPGEN_POSITION + 1];
} opgen_axes;

/* A small array's own axes, the outermost first. */
typedef struct opgen_inner_axes {
    int rank;
    int64_t count; /* the product of the extents */
    int64_t extent[OPGEN_INNER_RANK], stride[OPGEN_INNER_RANK];
} opgen_inner_axes;

/* The broadcast arrays, with their axes put in memory order and merged where they can be. */
typedef struct opgen_layout {
    opgen_axes kept;   /* along which results are independent: all those of a MAP or a SCATTER */
    opgen_axes folded; /* which a REDUCE reduces or a SCAN scans, or a ROW's */
    int64_t first_position;
    uint32_t transposed; /* a bit for each input of a MAP that is contiguous along axis 1, not 0 */
    opgen_inner_axes inner[OPGEN_MAX_ARGS]; /* only of those that are small arrays */
} opgen_layout;

typedef struct opgen_plan {
    opgen_queue *queue;
    const opgen_op *op;
    const opgen_type *types; /* of each argument */
    const opgen_operand *operands;
    int64_t n;                  /* as a body sees it */
    const opgen_layout *layout; /* NULL where each array is n contiguous elements, or one result */
    /* Of plans, from this one on. Above 1 only with OPGEN_SHARES_LAUNCHES and no layout. Zero asks
     * a launcher that chooses only whether it could. */
    int count;
    const void *workspace; /* of the CPU thread that folds one segment of a call, or NULL */
    bool is_trial;         /* a GPU's kernels are only found, which may compile them */
    int choice;            /* the case that its value axes ask for, once a launcher has found it */

    /* Each of these has a bit for each argument. With any, there is a layout. */
    uint32_t folds;     /* outputs to combine along the axes on which they do not move */
    uint32_t absent;    /* gradients that are NULL */
    uint32_t held_back; /* outputs that may be stored only once every input has been read */
    struct {
        uint64_t *totals; /* on the device, of each output that all its lists fold into; or NULL */
        bool is_first, is_last;
    } batch;

    /* Of a plan that is one chunk of a call. */
    int64_t whole, first_row; /* the call's `n`, and the chunk's first `row_index` */
    bool is_widened;          /* its foldable outputs have their compute types */
} opgen_plan;

opgen_status opgen_plan_typed(opgen_queue *queue, const opgen_op *op, int instance,
                              const opgen_operand *operands, int64_t n);

opgen_status opgen_plan_typed_rows(opgen_queue *queue, const opgen_op *op, int instance,
                                   const opgen_operand *operands, int64_t rows, int64_t n);

/* The `shape_rules`, `call` and `describe` of every opgen_op. */
opgen_status opgen_plan_shape_rules(const opgen_op *op, int rank, const char *shape,
                                    const opgen_options *options, opgen_shape_rules *rules);
opgen_status opgen_plan_call(opgen_queue *queue, const opgen_op *op, const opgen_arg *args,
                             int arg_count, const opgen_options *options);
opgen_status opgen_plan_results(const opgen_op *op, const opgen_arg *args,
                                const opgen_options *options, bool keeps_axes, int *instance,
                                opgen_result *results);

/* One value of a value axis. */
typedef struct opgen_choice {
    int64_t value;
    const char *spelling;
} opgen_choice;

/* Runs the launcher whose row of `choices` has the plan's values, or refuses those. */
opgen_status opgen_run_chosen(const opgen_plan *plan, const opgen_choice *choices,
                              const opgen_launcher *launchers, int count);

/* The GPU launcher of every operator that has a `source`, and its program's `precompile`. */
opgen_status opgen_run_on_demand(const opgen_plan *plan);
opgen_status opgen_precompile(const opgen_op *op, int instance, int architecture,
                              const char *folder);

/* The plan's layout or, where it has none, an equal one that is built in `buffer`. */
const opgen_layout *opgen_layout_of(const opgen_plan *plan, opgen_layout *buffer);

/* Of the `n` elements of a SORT's row. */
int64_t opgen_count_stored(const opgen_op *op, const opgen_operand *operands, int64_t n);

/* Runs the launcher on the plan's arrays as seen from the far end of its one folded axis. */
opgen_status opgen_run_reversed(const opgen_plan *plan, opgen_launcher launcher);

/* Runs the launcher on so many elements of a ragged plan, as if they were all. */
opgen_status opgen_run_on_segment(const opgen_plan *plan, int64_t segment, int64_t first, int64_t n,
                                  const void *workspace, opgen_launcher launcher);

/* ---- Axes as kernels take them --------------------------------------------------------------- */

/* Divides numbers below 2^63 by multiplying, since a GPU has no divider. */
typedef struct opgen_divisor {
    uint64_t value, reciprocal;
    int shift;
    uint32_t short_reciprocal; /* for numbers below 2^31 */
} opgen_divisor;

opgen_divisor opgen_divisor_of(int64_t value);

/* The same below 2^31, in a third of the instructions. */
typedef struct opgen_short_divisor {
    uint32_t value, reciprocal;
    int shift;
} opgen_short_divisor;

opgen_short_divisor opgen_short_divisor_of(int64_t value);

/* One step in folding an output. It sees its values as [outer][length][inner], in their compute
 * type, and combines each `piece` along the length into one item. */
typedef struct opgen_fold_axis {
    opgen_divisor extent;
    int64_t stride;
} opgen_fold_axis;

typedef struct opgen_fold_step {
    int arg;
    int rank; /* of the output; or zero, if the items stay dense and in their compute type */
    const void *from, *earlier; /* the second is NULL, or has a value to combine with each item */
    void *to;
    int64_t items, length, piece;
    opgen_divisor inner, pieces;
    opgen_fold_axis axes[OPGEN_MAX_RANK];
} opgen_fold_step;

enum { OPGEN_FOLDS_AT_ONCE = 3, OPGEN_LONGEST_FOLD = 1024 }; /* steps, and values for an item */

/* ---- Arguments as kernels take them ---------------------------------------------------------- */

/* A C++ `group`, with a bit for each member: first the operator's arguments, and then these. */
typedef uint64_t opgen_members;
enum { OPGEN_COUNT = OPGEN_POSITION + 1, OPGEN_TARGET_SIZE, OPGEN_REQUIREMENTS };

/* Writes the members from `offset` on, as C++ lays them out, and returns where they end. */
size_t opgen_bind(const opgen_plan *plan, opgen_members members, void *group, size_t offset);
size_t opgen_alignment_of(const opgen_plan *plan, opgen_members members);

/* A SCATTER's target of a storage format, and the floats that take its updates meanwhile. */
typedef struct opgen_accumulators {
    opgen_operand target;
    float *totals;
    int arg;
    bool is_closing;
} opgen_accumulators;

typedef struct opgen_scatterer {
    opgen_members widened;
    opgen_status (*scatter)(const void *context, const opgen_plan *plan);
    /* Sets a target's floats before the updates, or closes: rounds them into the target. */
    opgen_status (*sweep)(const void *context, const opgen_plan *plan,
                          const opgen_accumulators *floats);
    const void *context;
} opgen_scatterer;

opgen_status opgen_scatter(const opgen_plan *plan, const opgen_scatterer *how);

#ifdef __cplusplus
}
#endif
