// SCATTER with an `update` clause. Neighbouring lanes take neighbouring elements, whose updates
// then share sectors if they are near. Blocks stay, with what they know of the indices, and take
// their shares in the elements' order.
#pragma once

#include "targets.cuh"

#include <opgen/gpu/grid/launch.cuh>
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
    i64 share = 0; // its elements
    u32 shares = 0;

    void share_out(const opgen_scatter_shape &shape) {
        const int tuned = shape.shared_bytes ? tuning::binned_update_rounds : tuning::update_rounds;
        const i64 most = tuned + (n >> 38); // so that 32 bits count the shares
        share = OPGEN_THREADS * smaller(divide_up(n, shape.blocks * OPGEN_THREADS), most);
        shares = u32(divide_up(n, share));
    }

    // For the whole block, after each share.
    __device__ __forceinline__ u32 next_share(const opgen_scratch &scratch) const {
        if (shares == gridDim.x)
            return shares;
        __syncthreads(); // some threads may not have read the last ticket
        return gridDim.x + take_ticket(scratch.counters, shares);
    }

    // Beyond the end, the last one.
    __device__ __forceinline__ held<inputs, 1> fetch(i64 index) const {
        held<inputs, 1> element;
        index = smaller(index, n - 1);
        element.load(whole_site(),
                     is_dense ? moved(origin, index) : walked.locate_at_once(origin, index));
        return element;
    }
};

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS, OPGEN_RESIDENT_BLOCKS)
    scatter_updates(const __grid_constant__ update_work<Op> work, const opgen_scratch scratch) {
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

template <class Op, class... Target>
opgen_status launch_updates(const opgen_plan *plan, const group<Target...> &targets) {
    using inputs = typename Op::opgen_inputs;
    opgen_layout room;
    update_work<Op> work = {
        inputs::bind(*plan),
        targets,
        Op::opgen_constants::bind(*plan),
        axes<inputs>(opgen_layout_of(plan, &room)->kept),
        plan->n,
        {shared_bins<one_target<Op, Target>>::needs(member<Target>(targets))...},
        !plan->layout};
    const opgen_scatter_shape shape =
        opgen_shape_scatter(plan, OPGEN_THREADS, work.bins, sizeof...(Target));
    work.share_out(shape);
    opgen_scratch scratch = {};
    const grid blocks = {smaller(shape.blocks, work.shares), OPGEN_THREADS, shape.shared_bytes,
                         work.shares > shape.blocks ? &scratch : nullptr};
    return launch<scatter_updates<Op>>(*plan, blocks, work, scratch);
}

} // namespace opgen::gpu
