// SCATTER of any layout, as rows of packs.
#pragma once

#include <opgen/gpu/grid/launch.cuh>
#include <opgen/gpu/memory/rows.cuh>
#include <opgen/gpu/team/router.cuh>

namespace opgen::gpu {

template <class Op> struct scatter_work {
    using inputs = typename Op::opgen_inputs;
    static constexpr int width = smaller(traits<inputs>::width, tuning::scatter_width);
    static constexpr int depth = tuning::scatter_depth<width, width * traits<inputs>::bytes_read>;

    inputs origin;
    typename Op::opgen_outputs target;
    typename Op::opgen_constants constants;
    rows<inputs, width> all;
    int copies; // of the bins
};

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS, OPGEN_RESIDENT_BLOCKS)
    scatter_rows(const __grid_constant__ scatter_work<Op> work) {
    constexpr int width = scatter_work<Op>::width, depth = scatter_work<Op>::depth,
                  tile = depth * OPGEN_THREADS;
    await_stream();
    const scatterer<Op> to(work.constants, work.target);
    router<Op> route(to, work.copies);
    OPGEN_NO_UNROLL
    for (i64 start = i64(blockIdx.x) * tile; start < work.all.packs;
         start += i64(gridDim.x) * tile) {
        const i64 first = start + threadIdx.x, end = smaller(start + tile, work.all.packs);
        held<typename Op::opgen_inputs, width> packs[depth];
        const bool is_whole =
            work.all.load_all(packs, work.all.stride(), work.origin, first, OPGEN_THREADS, end);
        route.elect(is_whole ? to.index(packs[0], 0) : route.last_index);
        if (is_whole && route.goes_straight_to_bins()) {
            OPGEN_UNROLL
            for (int at = 0; at < depth * width; at++)
                route.take_to_bins(packs[at / width], at % width);
            continue;
        }
        if (is_whole) {
            OPGEN_UNROLL
            for (int at = 0; at < depth * width; at++)
                route.take(packs[at / width], at % width);
            continue;
        }
        OPGEN_NO_UNROLL
        for (i64 index = first; index < end; index += OPGEN_THREADS) {
            const auto where = work.all.find(work.origin, index);
            packs[0].load(work.all.site(where), where.at);
            OPGEN_UNROLL
            for (int lane = 0; lane < width; lane++)
                if (where.lanes >> lane & 1)
                    route.take(packs[0], lane);
        }
    }
    route.finish();
}

template <class Op> opgen_status launch_scatter_rows(const opgen_plan *plan) {
    using type = scatter_work<Op>;
    opgen_layout room;
    const opgen_axes &walked = opgen_layout_of(plan, &room)->kept;
    const auto origin = type::inputs::bind(*plan);
    const auto target = Op::opgen_outputs::bind(*plan);
    opgen_bins bins = shared_bins<Op>::needs(target);
    const opgen_scatter_shape shape =
        opgen_shape_scatter(plan, OPGEN_THREADS * type::depth * type::width, &bins, 1);
    const type work = {origin,
                       target,
                       Op::opgen_constants::bind(*plan),
                       {walked, true, !stays_aligned<type::width>(origin, walked, 1)},
                       bins.copies};
    return launch<scatter_rows<Op>>(*plan, {shape.blocks, OPGEN_THREADS, shape.shared_bytes}, work);
}

} // namespace opgen::gpu
