// ROW, where a row runs along one axis. A thread group, of at most a warp, copies its stretch of a
// row to shared memory, and makes every pass over that. A block stays for more rows only to add up
// columns.
#pragma once

#include "folding.cuh"
#include "writing.cuh"

namespace opgen::gpu {

template <class Op> struct row_staged : kernel_base<OPGEN_ROW_STAGED> {
    static constexpr int max_threads = OPGEN_MOST_ROW_THREADS, min_blocks = 1;

    staged_rows<Op> work;
    row_round round;

    __device__ __forceinline__ void run() const {
        constexpr bool has_sums = row_groups<Op>::has_sums;
        const opgen_row_work &shape = work.shape;
        u32 slot = blockIdx.x;
        stretch<Op> part(work, round, int(short_divisor{shape.splits}.take_from(slot)));
        const stretch_writer<Op> writer = {part};
        [[maybe_unused]] const stretch_totals<Op> totals = {part};
        cluster_reduction reducer(shape.reduction, part.item, part.part, part.split);
        await_stream();
        reducer.open();
        if constexpr (has_sums)
            totals.clear();
        u32 group = slot;
        do {
            part.stage(group);
            if (group == slot)
                reducer.await_opening();
            if (make_passes(part, reducer))
                writer.write();
            if constexpr (has_sums)
                __syncwarp();
        } while (has_sums && (group += u32(shape.slots)) < u32(shape.thread_groups.item_sets));
        if constexpr (has_sums)
            if (!round.states)
                totals.leave(slot);
    }
};

} // namespace opgen::gpu
