// SCATTER with an `update` clause. Each target has a router of its own, and may have bins.
// Neighbouring lanes take neighbouring elements, whose updates then share sectors if they are near.
#pragma once

#include <opgen/gpu/grid/launch.cuh>
#include <opgen/gpu/team/pairs.cuh>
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

    // Beyond the end, the last one.
    __device__ __forceinline__ held<inputs, 1> fetch(i64 index) const {
        held<inputs, 1> element;
        element.load(whole_site(), walked.locate_at_once(origin, smaller(index, n - 1)));
        return element;
    }
};

template <class Op, class = typename Op::opgen_outputs,
          class = std::make_integer_sequence<int, target_count<typename Op::opgen_outputs>>>
struct routed_targets;

template <class Op, class... Target, int... K>
struct routed_targets<Op, group<Target...>, std::integer_sequence<int, K...>>
    : pairing_router<one_target<Op, Target>>... {
    template <class Which> using part = pairing_router<one_target<Op, Which>>;

    __device__ __forceinline__ explicit routed_targets(const update_work<Op> &work)
        : part<Target>({work.constants, {member<Target>(work.targets)}}, work.bins[K].copies,
                       work.bins[K].start)... {}

    template <class Which, class Value>
    __device__ __forceinline__ void take(i64 index, Value value) {
        part<Which>::offer(index, value);
    }
    __device__ __forceinline__ void release() { (part<Target>::release(), ...); }
    // For the whole warp, as is the next.
    __device__ __forceinline__ void review() { (part<Target>::review(), ...); }
    __device__ __forceinline__ void finish() { (part<Target>::finish(), ...); }
};

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS, OPGEN_RESIDENT_BLOCKS)
    scatter_updates(const __grid_constant__ update_work<Op> work) {
    await_stream();
    const updates<Op> clause(work.constants, work.targets);
    routed_targets<Op> sink(work);
    const i64 first = i64(blockIdx.x) * OPGEN_THREADS, step = i64(gridDim.x) * OPGEN_THREADS;
    auto next = work.fetch(first + threadIdx.x);
    OPGEN_NO_UNROLL
    for (i64 start = first; start < work.n; start += step) {
        const auto element = next;
        next = work.fetch(start + step + threadIdx.x);
        if (start + threadIdx.x < work.n) {
            clause.run(sink, element);
            sink.release();
        }
        sink.review();
    }
    sink.finish();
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
        {shared_bins<one_target<Op, Target>>::needs(member<Target>(targets))...}};
    const opgen_scatter_shape shape =
        opgen_shape_scatter(plan, OPGEN_THREADS, work.bins, sizeof...(Target));
    return launch<scatter_updates<Op>>(*plan, {shape.blocks, OPGEN_THREADS, shape.shared_bytes},
                                       work);
}

} // namespace opgen::gpu
