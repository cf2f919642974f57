// SCATTER of any layout, as rows of packs.
#pragma once

#include <opgen/gpu/block/router.cuh>
#include <opgen/gpu/grid/entry.cuh>
#include <opgen/gpu/memory/rows.cuh>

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

template <class Op> struct scatter_rows : kernel_base<OPGEN_SCATTER_ROWS> {
    static constexpr int min_blocks = OPGEN_RESIDENT_BLOCKS;
    static constexpr int width = scatter_work<Op>::width, depth = scatter_work<Op>::depth;
    static constexpr int tile = OPGEN_THREADS * depth * width;

    scatter_work<Op> work;

    __device__ __forceinline__ void run() const {
        constexpr int per_block = depth * OPGEN_THREADS; // packs
        await_stream();
        const scatterer<Op> to(work.constants, work.target);
        router<Op> route(to, work.copies);
        OPGEN_NO_UNROLL
        for (i64 start = i64(blockIdx.x) * per_block; start < work.all.packs;
             start += i64(gridDim.x) * per_block) {
            const i64 first = start + threadIdx.x, end = smaller(start + per_block, work.all.packs);
            fragment<typename Op::opgen_inputs, width> packs[depth];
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
                packs[0].load(work.all.policy(where), where.at);
                OPGEN_UNROLL
                for (int lane = 0; lane < width; lane++)
                    if (where.lanes >> lane & 1)
                        route.take(packs[0], lane);
            }
        }
        route.finish();
    }
};

} // namespace opgen::gpu
