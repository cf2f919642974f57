// The kernel that runs each opgen_fold_step, for several outputs at once.
#pragma once

#include "block/totals.cuh"
#include "grid/entry.cuh"

#include <opgen/kernel/partials.hpp>

namespace opgen::gpu {

template <class Op> struct fold_partials {
    static constexpr int max_threads = OPGEN_THREADS, min_blocks = 0;
    static constexpr int depth = 8; // of the loads that a thread waits for together

    opgen_fold_launch steps[OPGEN_FOLDS_AT_ONCE];

    __device__ __forceinline__ void run() const {
        int at = 0;
        u32 block = blockIdx.x;
        while (block >= steps[at].thread_groups.item_sets)
            block -= u32(steps[at++].thread_groups.item_sets);
        visit_folded(typename Op::opgen_folded(), steps[at].step.arg,
                     [&](auto fold) { run_step(fold, steps[at], block); });
    }

  private:
    template <class Folded>
    static __device__ __forceinline__ void run_step(Folded fold, const opgen_fold_launch &own,
                                                    u32 block) {
        const thread_coords thread(own.thread_groups, block);
        const int size = own.thread_groups.group_size;
        const i64 item = i64(block) * own.thread_groups.items + thread.item;
        const partials_of<Folded> parts(own.step, smaller(item, own.step.items - 1));
        await_stream_after(i64(parts.first) | (i64(own.step.to) & 1));
        release_stream();
        auto total = fold.identity();
        OPGEN_NO_UNROLL
        for (int first = thread.rank; first < parts.count; first += depth * size) {
            OPGEN_UNROLL
            for (int at = first, k = 0; k < depth; k++, at += size)
                total = fold.combine(total, at < parts.count ? parts[at] : fold.identity());
        }
        total = group_reduce(fold, total, size, thread.spacing);
        if (thread.rank == 0 && item < own.step.items)
            store_totals<Folded>(own.step, item, &total, 1);
    }
};

} // namespace opgen::gpu
