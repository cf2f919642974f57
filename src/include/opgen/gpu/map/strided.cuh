// MAP on any layout: by rows or, where an input is transposed, by tiles through shared memory.
// One kernel does both, since most of its code, and so of its compile time, is common to them.
#pragma once

#include <opgen/gpu/grid/launch.cuh>
#include <opgen/gpu/memory/tiles.cuh>

namespace opgen::gpu {

template <class Op> struct strided_map {
    using arguments = typename Op::opgen_arguments;
    static constexpr int width = traits<arguments>::width;
    static constexpr int side = tuning::strided_map_side<width>;
    using tile = tile_shape<width, side, side>;
    using corner = typename tiling<arguments, tile>::corner;

    arguments origin;
    rows<arguments, width> all;
    tiling<arguments, tile> tiles;
    int passes; // packs for each thread

    strided_map(const opgen_plan &plan, const opgen_layout &layout)
        : origin(arguments::bind(plan)),
          all(layout.kept, true, !stays_aligned<width>(origin, layout.kept, 1)),
          tiles(plan, layout),
          passes(tiles.is_used() ? tile::passes : tuning::strided_map_passes(all.packs)) {}

    i64 blocks() const {
        return tiles.is_used() ? tiles.blocks : divide_up(all.packs, passes * OPGEN_THREADS);
    }

    // A pack's loads choose their way one after another, so hints get them all moving beforehand.
    __device__ __forceinline__ void prefetch(const place<arguments> &where) const {
        if (where.lanes & 1)
            prefetch_reads(where.at, all.stride());
    }

    __device__ __forceinline__ void prefetch_next(const place<arguments> &where, const corner &from,
                                                  int pass) const {
        constexpr int gap = OPGEN_THREADS * width, rows_per_pass = side / tile::passes;
        const bool has_next = pass + 1 < passes;
        if (tiles.is_used()) {
            if (has_next && from.start[1] + side <= i64(all.walked.axis[1].extent.value))
                prefetch({all.walked.axis[1].stride.move(where.at, rows_per_pass), where.lanes,
                          false, 0});
            return;
        }
        const bool starts_row = i64(all.walked.axis[0].extent.value) - where.left < gap;
        if (pass == 0 || starts_row) // so no earlier pass has asked for it
            prefetch(where);
        if (has_next && where.left > gap)
            prefetch_reads(moved(where.at, gap), all.stride());
    }
};

// Each pass finds its own place. Given one that is carried over from the pass before, nvcc 13.0 can
// wrongly store through the origin's pointer.
template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS)
    map_strided(const __grid_constant__ strided_map<Op> work) {
    using arguments = typename Op::opgen_arguments;
    using tile = typename strided_map<Op>::tile;
    const auto corner = work.tiles.find_corner(work.all.walked, work.origin);
    await_stream();
    if (work.tiles.is_used()) {
        work.tiles.stage(work.all.walked, corner);
        work.prefetch(work.tiles.template find<0>(work.all.walked, corner, 0));
        await_copies();
        __syncthreads();
    }
    OPGEN_NO_UNROLL
    for (int pass = 0; pass < work.passes; pass++) {
        const i64 index = (i64(blockIdx.x) * work.passes + pass) * OPGEN_THREADS + threadIdx.x;
        if (!work.tiles.is_used() && index >= work.all.packs)
            return;
        const place<arguments> where =
            work.tiles.is_used() ? work.tiles.template find<0>(work.all.walked, corner, pass)
                                 : work.all.find(work.origin, index);
        work.prefetch_next(where, corner, pass);
        if (where.lanes)
            map_at<Op, strided_map<Op>::width>(
                where.at, tile_site<arguments, tile>{work.all.site(where), work.tiles,
                                                     tile::template offset<0>(pass)});
    }
}

template <class Op>
opgen_status launch_strided_map(const opgen_plan &plan, const opgen_layout &layout) {
    const strided_map<Op> work(plan, layout);
    return launch<map_strided<Op>>(plan, {work.blocks(), OPGEN_THREADS, work.tiles.bytes}, work);
}

} // namespace opgen::gpu
