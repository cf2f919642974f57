// MAP on any layout, one element at a time, between tiles in shared memory.
#pragma once

#include <opgen/gpu/grid/entry.cuh>
#include <opgen/gpu/memory/tiles.cuh>
#include <opgen/kernel/fragment.hpp>

namespace opgen::gpu {

// Every load comes before the first store, which the compiler must take to overlap them.
template <class Op, int Depth>
__device__ __forceinline__ void map_in_steps(line<typename Op::opgen_arguments> &elements) {
    OPGEN_NO_UNROLL
    for (; elements.has(Depth); elements.drop(Depth)) {
        fragment<typename Op::opgen_arguments, 1> loaded[Depth];
        OPGEN_UNROLL
        for (int d = 0; d < Depth; d++)
            loaded[d].load(whole_policy(), elements[d]);
        OPGEN_UNROLL
        for (int d = 0; d < Depth; d++)
            loaded[d].template map<Op>(whole_policy(), elements[d]);
    }
}

template <class Op> struct map_tiled : kernel_base<OPGEN_MAP_TILED> {
    tiled<typename Op::opgen_arguments, true> work;

    __device__ __forceinline__ void run() const {
        await_stream();
        work.walk(blockIdx.x, 0, [&](const auto &tile, bool) {
            OPGEN_NO_UNROLL
            for (u32 own = threadIdx.x; own < u32(work.kept.threads); own += OPGEN_THREADS) {
                auto elements = work.line_of(tile, work.kept, work.stand_of(work.kept, own),
                                             work.corner_of(tile));
                map_in_steps<Op, OPGEN_TILE_DEPTH>(elements);
                map_in_steps<Op, 1>(elements);
            }
        });
    }
};

} // namespace opgen::gpu
