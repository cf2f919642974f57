// How a layout is dealt out to a GPU's blocks.
#include "planner.h"

#include <opgen/gpu/tuning.h>

static int64_t divide_up(int64_t dividend, int64_t divisor) {
    return (dividend + divisor - 1) / divisor;
}

static int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static int log2_up(int64_t x) {
    return x <= 1 ? 0 : 64 - __builtin_clzll(x - 1);
}

static int64_t processors(const opgen_plan *plan) {
    return opgen_queue_device(plan->queue)->processors;
}

static int64_t resident_blocks(const opgen_plan *plan) {
    return OPGEN_RESIDENT_BLOCKS * processors(plan);
}

// Whether neighbours in memory belong to different results, by the first array that can tell.
static bool runs_across(const opgen_plan *plan, const opgen_layout *layout) {
    if (is_forced(plan, OPGEN_FORCE_ALONG | OPGEN_FORCE_ACROSS))
        return is_forced(plan, OPGEN_FORCE_ACROSS);
    for (int arg = 0; arg < plan->op->arg_count; arg++) {
        if (!is_walked(plan->op, arg))
            continue;
        int64_t kept = magnitude(layout->kept.stride[0][arg]);
        int64_t folded = magnitude(layout->folded.stride[0][arg]);
        if (kept != 0 && folded != 0)
            return kept < folded;
    }
    return layout->kept.size > layout->folded.size;
}

static int64_t packs_in(const opgen_axes *axes, int width) {
    return axes->size ? axes->size / axes->extent[0] * divide_up(axes->extent[0], width) : 0;
}

opgen_reduce_shape opgen_shape_reduce(const opgen_plan *plan, const opgen_layout *layout, int width,
                                      size_t state_bytes) {
    opgen_reduce_shape shape = {.across = runs_across(plan, layout)};
    int64_t items = packs_in(&layout->kept, shape.across ? width : 1);
    int64_t steps = packs_in(&layout->folded, shape.across ? 1 : width);
    int64_t wanted_blocks = resident_blocks(plan);

    // Each thread should have a few loads to make, and a warp's should lie side by side.
    int64_t team = 1LL << log2_up(steps / OPGEN_REDUCE_LOADS);
    bool has_many_items = items >= OPGEN_REDUCE_ITEMS_FOR_WIDE * wanted_blocks;
    int64_t run = has_many_items ? OPGEN_REDUCE_WIDE_RUN : OPGEN_REDUCE_NARROW_RUN;
    int64_t fewest_items = shape.across ? smaller(run, 1LL << log2_up(items)) : 1;
    if (!shape.across)
        team = larger(team, smaller(OPGEN_REDUCE_NARROW_RUN,
                                    1LL << log2_up(steps / OPGEN_REDUCE_FEWEST_LOADS)));
    team = larger(team, OPGEN_THREADS >> smaller(log2_up(items), 8));
    shape.team = (int)smaller(team, OPGEN_THREADS / fewest_items);
    shape.items = OPGEN_THREADS / shape.team;
    shape.groups = divide_up(items, shape.items);

    int64_t partial_bytes =
        shape.groups * shape.items * (shape.across ? width : 1) * (int64_t)state_bytes;
    int64_t splits = smaller(wanted_blocks / larger(shape.groups, 1),
                             steps / OPGEN_REDUCE_FEWEST_LOADS / shape.team);
    splits = is_forced(plan, OPGEN_FORCE_SPLIT) ? larger(splits, 3) : splits;
    splits = smaller(splits, OPGEN_PARTIAL_BYTES / larger(partial_bytes, 1));
    shape.splits = shape.groups > OPGEN_COUNTERS ? 1 : (int)larger(splits, 1);
    return shape;
}

opgen_scan_shape opgen_shape_scan(const opgen_plan *plan, const opgen_layout *layout,
                                  int log_tile) {
    opgen_scan_shape shape = {.across = runs_across(plan, layout)};
    int64_t lines = layout->kept.extent[0], length = layout->folded.size;
    int64_t outer = layout->kept.size / lines;
    int log_lines = shape.across ? (int)smaller(log2_up(lines), OPGEN_SCAN_LOG_LINES) : 0;

    int64_t chunks = length >> (log_tile - log_lines);
    bool has_few_strips =
        outer * divide_up(lines, 1LL << log_lines) < OPGEN_SCAN_ENOUGH_STRIPS * processors(plan);
    shape.split = (has_few_strips && chunks >= OPGEN_SCAN_FEWEST_SPLIT_CHUNKS) ||
                  chunks > OPGEN_SCAN_MOST_WALKED_CHUNKS || is_forced(plan, OPGEN_FORCE_SPLIT);
    if (shape.split) // each line of a tile takes room on the board
        log_lines = (int)smaller(log_lines, 4);

    shape.log_steps = (int)smaller(log_tile - log_lines, log2_up(length));
    shape.log_lines = log_tile - shape.log_steps;
    shape.strips = divide_up(lines, 1LL << shape.log_lines);
    shape.chunks = divide_up(length, 1LL << shape.log_steps);
    shape.split &= shape.chunks > 1;
    return shape;
}

opgen_scatter_shape opgen_shape_scatter(const opgen_plan *plan, int tile, int64_t bins,
                                        int copy_bytes, int common_bytes) {
    enum { MOST_BYTES = 48 << 10 };
    int64_t tiles = divide_up(plan->n, tile);
    int64_t fills = bins ? plan->n / bins / OPGEN_BIN_FILLS : 0;
    bool pays =
        fills >= smaller(tiles, processors(plan)) || is_forced(plan, OPGEN_FORCE_SHARED_BINS);
    if (!pays || bins > MOST_BYTES / (copy_bytes + common_bytes) ||
        is_forced(plan, OPGEN_FORCE_GLOBAL_BINS))
        return (opgen_scatter_shape){.blocks = smaller(tiles, resident_blocks(plan))};

    int64_t blocks = smaller(smaller(tiles, resident_blocks(plan)), larger(fills, 1));
    int room = common_bytes ? OPGEN_HALVED_BIN_BYTES : OPGEN_BIN_BYTES, copies = 32;
    while (copies > 1 &&
           (copies * blocks > fills || bins * (copies * copy_bytes + common_bytes) > room))
        copies /= 2;
    return (opgen_scatter_shape){
        blocks, copies, (int)divide_up(bins * (copies * copy_bytes + common_bytes), 4) * 4};
}
