// How a layout is dealt out to a kernel's blocks and threads.
#pragma once

#include "../plan/folds.h"
#include "tuning.h"

#include <opgen/gpu/tiling.h>
#include <opgen/gpu/tuning.h>

enum { SECTOR = 32 }; // bytes, the least that memory moves
enum { WARP = 32 };

static inline int64_t divide_up(int64_t dividend, int64_t divisor) {
    return (dividend + divisor - 1) / divisor;
}

static inline int64_t round_up(int64_t x, int64_t step) {
    return divide_up(x, step) * step;
}

static inline int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t clamped(int64_t x, int64_t least, int64_t most) {
    return smaller(larger(x, least), most);
}

static inline int64_t power_above(int64_t x) {
    return 1LL << log2_up(x);
}

static inline int64_t power_below(int64_t x) {
    return power_above(x / 2 + 1);
}

static inline int64_t processors(const opgen_plan *plan) {
    return opgen_queue_device(plan->queue)->processors;
}

static inline int64_t resident_blocks(const opgen_plan *plan) {
    return OPGEN_RESIDENT_BLOCKS * processors(plan);
}

// By how many elements an array starts past the start of a pack.
static inline int misalignment(const opgen_plan *plan, int arg, int width) {
    return (int)(plan->operands[arg].natural >> log2_up(size_of(plan, arg))) & (width - 1);
}

static inline int first_written(const opgen_op *op) {
    for (int arg = 0; arg < op->arg_count; arg++)
        if (is_written(op, arg))
            return arg;
    return -1;
}

// Of a REDUCE, with a bit for each.
static inline uint32_t inputs_of(const opgen_op *op) {
    uint32_t inputs = 0;
    for (int arg = 0; arg < op->arg_count; arg++)
        inputs |= (uint32_t)has_extent(op, arg, OPGEN_EXTENT_ELEMENT) << arg;
    return inputs;
}

// The columns of a layout's strides that a kernel walks, in the order of its group.
typedef struct {
    int count;
    int columns[OPGEN_POSITION + 1];
} Walked;

// packs.c

// Whether, from that axis outwards, the strides of the arrays with a bit are multiples of `width`,
// a power of two.
bool opgen_steps_by_packs(const opgen_axes *axes, uint32_t arrays, int width, int first_axis);
// The members that are arrays which move with the call's axes.
uint32_t opgen_arrays_among(const opgen_op *op, opgen_members members);
// Whether all of those start at a pack.
bool opgen_are_aligned(const opgen_plan *plan, opgen_members members, int width);
opgen_packing opgen_packing_of(const opgen_plan *plan, const opgen_axes *axes, int width,
                               bool may_realign);

// Each of these shapes the kernel that its file is named for. It gives no blocks, or no threads, if
// the layout does not suit.

opgen_flat_shape opgen_shape_flat(const opgen_plan *plan, const opgen_layout *layout, int width,
                                  const Walked *walked, opgen_flat_walk *walks);
int64_t opgen_shape_regular(const opgen_plan *plan, const opgen_layout *layout,
                            const opgen_config *config, opgen_regular_shape *shape);
opgen_row_shape opgen_shape_rows(const opgen_plan *plan, const opgen_layout *layout,
                                 const opgen_config *config);
opgen_column_shape opgen_shape_columns(const opgen_plan *plan, const opgen_layout *layout,
                                       const opgen_config *config);
opgen_row_work opgen_shape_row_work(const opgen_plan *plan, const opgen_row_needs *needs);

// tiling.c: writes a shared-memory tile for each walked column. A MAP's state has no bytes.
void opgen_cut_into_tiles(const opgen_plan *plan, const Walked *walked, size_t state_bytes,
                          opgen_tiling *tiles, opgen_shared_tile *shared_tiles);

typedef struct {
    int64_t blocks;
    int shared_bytes;
} ScatterShape;

// scatter_bins.c: sets each target's `copies` and `start`.
ScatterShape opgen_shape_scatter(const opgen_plan *plan, int tile, opgen_bins *targets, int count);

// thread_groups.c

// Whether a REDUCE spends much of its time in starting and ending.
bool opgen_is_short_call(const opgen_plan *plan, const opgen_layout *layout);

// Whether neighbours in memory belong to different results.
bool opgen_runs_across(const opgen_plan *plan, const opgen_layout *layout);

// Among how many blocks a REDUCE shares each group, if there are so many pieces of work for it.
int opgen_count_splits(const opgen_plan *plan, const opgen_thread_groups *thread_groups,
                       int64_t work, size_t state_bytes);
