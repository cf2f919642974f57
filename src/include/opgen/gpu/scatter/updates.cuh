// SCATTER with an `update` clause. Each target has a router of its own, and may have bins.
#pragma once

#include <opgen/gpu/grid/launch.cuh>
#include <opgen/gpu/memory/rows.cuh>
#include <opgen/gpu/team/pairs.cuh>

namespace opgen::gpu {

template <class Op> struct update_work {
    using inputs = typename Op::opgen_inputs;
    static constexpr int width = smaller(traits<inputs>::width, tuning::update_width);

    inputs origin;
    typename Op::opgen_outputs targets;
    typename Op::opgen_constants constants;
    rows<inputs, width> all;
    opgen_bins bins[target_count<typename Op::opgen_outputs>];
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

    template <class Which, class Value> __device__ __forceinline__ void take(i64 index, Value value) {
        part<Which>::offer(index, value);
    }
    __device__ __forceinline__ void release() { (part<Target>::release(), ...); }
    // For the whole warp, as is the next.
    __device__ __forceinline__ void elect() {
        (part<Target>::elect(part<Target>::last_index), ...);
    }
    __device__ __forceinline__ void finish() { (part<Target>::finish(), ...); }
};

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS, OPGEN_RESIDENT_BLOCKS)
    scatter_updates(const __grid_constant__ update_work<Op> work) {
    await_stream();
    const updates<Op> clause(work.constants, work.targets);
    routed_targets<Op> sink(work);
    OPGEN_NO_UNROLL
    for (i64 start = i64(blockIdx.x) * OPGEN_THREADS; start < work.all.packs;
         start += i64(gridDim.x) * OPGEN_THREADS) {
        if (start + threadIdx.x < work.all.packs) {
            const auto where = work.all.find(work.origin, start + threadIdx.x);
            held<typename Op::opgen_inputs, update_work<Op>::width> pack;
            pack.load(work.all.site(where), where.at);
            OPGEN_UNROLL
            for (int lane = 0; lane < update_work<Op>::width; lane++)
                if (where.lanes >> lane & 1)
                    clause.run(sink, pack, lane), sink.release();
        }
        sink.elect();
    }
    sink.finish();
}

template <class Op, class... Target>
opgen_status launch_updates(const opgen_plan *plan, const group<Target...> &targets) {
    using type = update_work<Op>;
    opgen_layout room;
    const opgen_axes &walked = opgen_layout_of(plan, &room)->kept;
    const auto origin = type::inputs::bind(*plan);
    type work = {origin,
                 targets,
                 Op::opgen_constants::bind(*plan),
                 {walked, true, !stays_aligned<type::width>(origin, walked, 1)},
                 {shared_bins<one_target<Op, Target>>::needs(member<Target>(targets))...}};
    const opgen_scatter_shape shape =
        opgen_shape_scatter(plan, OPGEN_THREADS * type::width, work.bins, sizeof...(Target));
    return launch<scatter_updates<Op>>(*plan, {shape.blocks, OPGEN_THREADS, shape.shared_bytes},
                                       work);
}

} // namespace opgen::gpu
