// REDUCE of any layout over any axes, from tiles in shared memory.
#pragma once

#include <opgen/gpu/block/lines.cuh>
#include <opgen/gpu/grid/partials.cuh>
#include <opgen/kernel/fold.hpp>

namespace opgen::gpu {

template <class Op> struct reduce_tiled : kernel_base<OPGEN_REDUCE_TILED> {
    static constexpr int min_blocks = OPGEN_RESIDENT_BLOCKS;
    static constexpr int state_bytes = sizeof(words<typename Op::opgen_state>);

    tiled<typename fold<Op>::arrays, false> work;
    typename Op::opgen_constants constants;
    opgen_scratch scratch;

    __device__ __forceinline__ void run() const {
        await_stream();
        const thread_coords thread(work.thread_groups, blockIdx.x);
        const fold<Op> clauses(constants);
        auto acc = clauses.identity();
        const bool is_alone = work.thread_groups.group_size == 1 && work.per_fold == 1;
        const auto reduce_line = [&](const auto &elements, bool exists, bool ends_fold) {
            auto total = total_of_line(clauses, elements, work.has_packs);
            if (!is_alone) {
                if constexpr (Op::opgen_ordered) { // one tile's parts come before the next one's
                    total =
                        group_reduce(clauses, total, work.thread_groups.group_size, thread.spacing);
                    total = thread.rank == 0 ? total : clauses.identity();
                }
                if (work.per_fold > 1)
                    total = acc = clauses.combine(acc, total);
                if (!ends_fold || !finish_item(clauses, total, work.thread_groups, thread, scratch))
                    return;
            }
            if (exists && thread.rank == 0)
                clauses.store(total, elements.at);
        };
        for_each_line(work, clauses, thread, reduce_line, [&](bundle<Op> lines, const auto &first) {
            lines.for_each_element(first, [&](auto &total, const auto &, const auto &element) {
                total = clauses.combine(total, clauses.load(element, 0));
            });
            OPGEN_UNROLL
            for (int k = 0; k < lines.count; k++)
                clauses.store(lines.acc[k], lines.at[k]);
        });
    }
};

} // namespace opgen::gpu
