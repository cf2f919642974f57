// How many blocks a SCATTER gets, and how many copies of its target they keep.
#include "gpu.h"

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
