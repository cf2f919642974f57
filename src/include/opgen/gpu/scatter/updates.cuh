// SCATTER with an `update` clause. Neighbouring lanes take neighbouring elements, whose updates
// then share sectors if they are near. Blocks stay, with what they know of the indices, and take
// their shares in the elements' order.
#pragma once

#include "targets.cuh"

#include <opgen/gpu/grid/entry.cuh>
#include <opgen/gpu/grid/tree.cuh>
#include <opgen/kernel/axes.hpp>

namespace opgen::gpu {

template <class Op> struct update_work {
    using inputs = typename Op::opgen_inputs;

    inputs origin;
    typename Op::opgen_outputs targets;
    typename Op::opgen_constants constants;
    axes<inputs> walked;
    i64 n;
    opgen_bins bins[target_count<typename Op::opgen_outputs>];
    bool is_dense;
    i64 share; // its elements
    u32 shares;

    // For the whole block, after each share.
    __device__ __forceinline__ u32 next_share(const opgen_scratch &scratch) const {
        if (shares == gridDim.x)
            return shares;
        __syncthreads(); // some threads may not have read the last ticket
        return gridDim.x + take_ticket(scratch.counters, shares);
    }

    // Beyond the end, the last one.
    __device__ __forceinline__ fragment<inputs, 1> fetch(i64 index) const {
        fragment<inputs, 1> element;
        index = smaller(index, n - 1);
        element.load(whole_policy(),
                     is_dense ? moved(origin, index) : walked.locate_at_once(origin, index));
        return element;
    }
};

template <class Op> struct scatter_updates : kernel_base<OPGEN_SCATTER_UPDATES> {
    static constexpr int min_blocks = OPGEN_RESIDENT_BLOCKS, tile = OPGEN_THREADS;

    update_work<Op> work;
    opgen_scratch scratch;

    __device__ __forceinline__ void run() const {
        await_stream();
        const updates<Op> clause(work.constants, work.targets);
        routed_targets<Op> targets(work);
        OPGEN_NO_UNROLL
        for (u32 own = blockIdx.x; own < work.shares; own = work.next_share(scratch)) {
            const i64 first = own * work.share, end = smaller(first + work.share, work.n);
            auto next = work.fetch(first + threadIdx.x);
            OPGEN_NO_UNROLL
            for (i64 start = first; start < end; start += OPGEN_THREADS) {
                const auto element = next;
                if (start + OPGEN_THREADS < end)
                    next = work.fetch(start + OPGEN_THREADS + threadIdx.x);
                if (start + threadIdx.x < end)
                    targets.run(clause, element);
                targets.review();
            }
        }
        targets.finish();
    }
};

} // namespace opgen::gpu
