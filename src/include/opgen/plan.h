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

/* The column of `stride` that steps a body's `i`. Column a steps argument a. */
enum { OPGEN_POSITION = OPGEN_MAX_ARGS };

/* At least one axis, the innermost first. Strides count elements. */
typedef struct opgen_axes {
    int rank;
    int64_t size; /* the product of the extents */
    int64_t extent[OPGEN_MAX_RANK];
    int64_t stride[OPGEN_MAX_RANK][OPGEN_POSITION + 1];
} opgen_axes;

/* The broadcast arrays, with their axes put in memory order and merged where they can be. */
typedef struct opgen_layout {
    opgen_axes kept;   /* along which results are independent: all those of a MAP or a SCATTER */
    opgen_axes folded; /* which a REDUCE reduces or a SCAN scans, or a ROW's */
    int64_t first_position;
    uint32_t transposed; /* a bit for each input of a MAP that is contiguous along axis 1, not 0 */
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
} opgen_plan;

opgen_status opgen_plan_typed(opgen_queue *queue, const opgen_op *op, int instance,
                              const opgen_operand *operands, int64_t n);

opgen_status opgen_plan_typed_rows(opgen_queue *queue, const opgen_op *op, int instance,
                                   const opgen_operand *operands, int64_t rows, int64_t n);

/* The `call` and `describe` of every opgen_op. */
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

/* The plan's layout or, where it has none, an equal one that is built in `room`. */
const opgen_layout *opgen_layout_of(const opgen_plan *plan, opgen_layout *room);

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

/* Writes each axis as the divisor of its extent, then its stride in each column that is not -1. */
void opgen_pack_axes(const opgen_axes *axes, const int *columns, int count, void *packed,
                     size_t axis_bytes);

/* Whether, from that axis outwards, the strides of the arrays with a bit are multiples of `width`,
 * a power of two. */
bool opgen_steps_by_packs(const opgen_axes *axes, uint32_t arrays, int width, int first_axis);

/* ---- How work is dealt out to a GPU's blocks ------------------------------------------------- */

enum {
    OPGEN_FORCE_LAYOUT = 1, /* the general kernels, even for contiguous arrays */
    OPGEN_FORCE_BOXES = 2,
    OPGEN_FORCE_ALONG = 4,
    OPGEN_FORCE_ACROSS = 8,
    OPGEN_FORCE_SPLIT = 16, /* small boxes, and several blocks for one result, however short */
    OPGEN_FORCE_SHARED_BINS = 32,
    OPGEN_FORCE_GLOBAL_BINS = 64,
    OPGEN_FORCE_STREAMING = 128,
    OPGEN_FORCE_LARGE_BOXES = 256, /* those of a long call */
};

/* An array's offset at a flat index is index * step, plus a jump for each period that has passed.
 */
typedef struct opgen_flat_walk {
    bool is_flat;       /* it has the outputs' layout and alignment */
    bool is_steady;     /* each pack of one thread has the same elements of it */
    bool has_long_rows; /* so that a wide pack is found from its ends */
    int step, jumps;
    opgen_short_divisor row; /* the shortest period, or else the whole run */
    struct {
        opgen_short_divisor period;
        int by;
    } jump[OPGEN_MAX_RANK - 1];
} opgen_flat_walk;

/* A MAP's outputs as one run: `head` elements, whole packs, and a tail. */
typedef struct opgen_flat_shape {
    uint32_t head, packs, size;
    opgen_short_divisor spacing; /* between the packs of one thread */
    int rounds;
    bool is_steady; /* or flat, in every array */
    int64_t blocks; /* none, if the layout does not suit */
} opgen_flat_shape;

/* Writes a walk for each column that is not -1. */
opgen_flat_shape opgen_shape_flat(const opgen_plan *plan, const opgen_layout *layout, int width,
                                  const int *columns, int count, opgen_flat_walk *walks);

/* A block works on `items` results at once, with a team of threads for each. */
typedef struct opgen_teams {
    bool across;     /* neighbouring threads have different items */
    int items, team; /* powers of two, whose product is OPGEN_THREADS */
    int splits;      /* blocks that share the same items */
    int64_t groups;  /* of items */
} opgen_teams;

/* A REDUCE's rows, in pieces. So many lanes take a piece, and load `depth` packs each. */
typedef struct opgen_row_shape {
    opgen_teams teams; /* of no threads, if the layout does not suit */
    int log_lanes;
    opgen_divisor pieces_per_row;
    int64_t pieces; /* for each result */
} opgen_row_shape;

opgen_row_shape opgen_shape_rows(const opgen_plan *plan, const opgen_layout *layout, int width,
                                 int depth, size_t state_bytes);

/* A REDUCE's columns. An item is a pack of results, and a thread loads `depth` rows of it at once.
 */
typedef struct opgen_column_shape {
    opgen_teams teams;             /* of no threads, if the layout does not suit */
    int axis;                      /* the folded one along which they run */
    uint32_t columns;              /* for each result */
    int row_splits, column_splits; /* blocks that take turns at either; one of these is 1 */
    bool has_whole_packs;
} opgen_column_shape;

opgen_column_shape opgen_shape_columns(const opgen_plan *plan, const opgen_layout *layout,
                                       int width, int depth, size_t state_bytes);

/* What a ROW's kernels need, in bytes unless it says otherwise. */
typedef struct opgen_row_needs {
    int along, across;  /* elements in a pack of the staged kernel, and of the general one */
    int element, sum;   /* of an element's inputs, and of its `out column` totals */
    int state, results; /* at most, of a pass and of all; zero if nothing is folded */
    int passes;
    int short_length;    /* for which there is a kernel of its own, or zero */
    int largest_cluster; /* in blocks */
    int share_steps;     /* the most packs of a thread in the resident kernel, or zero */
    int column;          /* the size of a column's inputs */
    bool is_gradient;
} opgen_row_needs;

/* Where states are posted in shared memory. Each row has two rooms, which take turns. */
typedef struct opgen_posts {
    int count, lanes; /* of one row, and the lanes that share the reading of them */
    int start, room;  /* in bytes */
} opgen_posts;

/* How a row's threads get a total: among a team's lanes, within a block, and then in a cluster. */
typedef struct opgen_meeting {
    int lanes, rows; /* of a team, and of a block */
    opgen_posts warps, blocks;
} opgen_meeting;

typedef enum {
    OPGEN_ROW_STAGED,
    OPGEN_ROW_GENERAL,
    OPGEN_ROW_SHORT,
    OPGEN_ROW_RESIDENT
} opgen_row_kernel;

/* A ROW's work. A block takes a piece of each of its rows, or of its packs of rows. How a row is
 * folded follows from its length and its own strides alone. */
typedef struct opgen_row_work {
    opgen_row_kernel kernel;
    bool is_ordered;
    bool has_rounds; /* each pass is a launch */
    opgen_teams teams;
    int cluster; /* blocks that meet, or 1 */
    int threads, log_team, shared_bytes;
    int64_t n, rows, piece;
    int64_t slots;    /* groups that run side by side: all, unless there is an `out column` */
    int64_t sum_rows; /* partial ones, of each of those */
    /* A bit for each array whose packs are all aligned and contiguous; or hold whole short rows. */
    uint32_t whole, interleaved;

    /* The rest is for the staged kernel, where a piece has `parts` stretches, each for a team. The
     * resident one's teams take packs in turn: a `stretch` is one step, and a `room` a warp's. */
    opgen_short_divisor splits;
    opgen_meeting meeting;
    int parts, stretch, log_items;
    int last_piece, last_items;
    uint32_t contiguous;         /* a bit for each array */
    bool folds_whole_packs;      /* if all that a pass reads is aligned where the row starts */
    bool writes_whole_packs;     /* if all that the last pass moves is aligned where an output is */
    int tile_start, pitch, room; /* in bytes; then in elements, for each team and for all */
    uint32_t ahead, prefetching; /* rows; and the groups that ask the cache for those so far on */
} opgen_row_work;

opgen_row_work opgen_shape_row_work(const opgen_plan *plan, const opgen_row_needs *needs);

/* A target's bins in each block's shared memory. */
typedef struct opgen_bins {
    int64_t size;
    int copy_bytes, common_bytes; /* that a bin takes in each copy, and once */
    int copies;                   /* zero, or a power of two */
    int start;                    /* in bytes */
} opgen_bins;

typedef struct opgen_scatter_shape {
    int64_t blocks;
    int shared_bytes;
} opgen_scatter_shape;

/* Sets each target's `copies` and `start`. */
opgen_scatter_shape opgen_shape_scatter(const opgen_plan *plan, int tile, opgen_bins *targets,
                                        int count);

#ifdef __cplusplus
}
#endif
