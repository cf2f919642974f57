// How many blocks a SCATTER gets, and how many copies of its targets they keep.
#include "shapes.h"

enum { MOST_BYTES = 48 << 10 };

static int64_t bytes_of(const opgen_bins *bins, int copies) {
    return divide_up(bins->size * (copies * bins->copy_bytes + bins->common_bytes), 16) * 16;
}

// The times that the call could fill so many bins, as often as a block must.
static int64_t fills_of(const opgen_plan *plan, int64_t bins) {
    return bins ? plan->n / bins / tuned(plan)->bin_fills : 0;
}

// Gives a copy to each target for which bins pay, while there is room. Returns how many those have.
static int64_t choose_targets(const opgen_plan *plan, int64_t tiles, opgen_bins *targets,
                              int count) {
    int64_t bins = 0, bytes = 0;
    for (opgen_bins *target = targets; target < targets + count; target++) {
        bool pays = fills_of(plan, bins + target->size) >= smaller(tiles, processors(plan)) ||
                    is_forced(plan, OPGEN_FORCE_SHARED_BINS);
        target->copies = pays && target->size > 0 && target->size <= MOST_BYTES &&
                         bytes + bytes_of(target, 1) <= MOST_BYTES &&
                         !is_forced(plan, OPGEN_FORCE_GLOBAL_BINS);
        bins += target->copies ? target->size : 0;
        bytes += target->copies ? bytes_of(target, 1) : 0;
    }
    return bins;
}

static int lay_out_bins(opgen_bins *targets, int count, int copies) {
    int bytes = 0;
    for (opgen_bins *target = targets; target < targets + count; target++) {
        target->copies = target->copies ? copies : 0;
        target->start = bytes;
        bytes += target->copies ? (int)bytes_of(target, copies) : 0;
    }
    return bytes;
}

ScatterShape opgen_shape_scatter(const opgen_plan *plan, int tile, opgen_bins *targets, int count) {
    int64_t tiles = divide_up(plan->n, tile), blocks = smaller(tiles, resident_blocks(plan));
    int64_t bins = choose_targets(plan, tiles, targets, count), fills = fills_of(plan, bins);
    if (bins == 0)
        return (ScatterShape){.blocks = blocks};
    blocks = smaller(blocks, larger(fills, 1));
    int room = targets->common_bytes ? tuned(plan)->halved_bin_bytes : tuned(plan)->bin_bytes,
        copies = 32;
    while (copies > 1 && (copies * blocks > fills || lay_out_bins(targets, count, copies) > room))
        copies /= 2;
    return (ScatterShape){blocks, lay_out_bins(targets, count, copies)};
}
