// MAP on any layout: by rows or, where an input is transposed, by tiles through shared memory.
// One kernel does both, since most of its code, and so of its compile time, is common to them.
#pragma once

#include "rows.cuh"

namespace opgen::gpu {

// A tile is contiguous along axis 1, as it is read from memory. Each run of Width rows is shifted
// by one pack, so that the packs which a warp gathers along axis 0 lie in different banks.
template <int Width> struct tile_shape {
    // On an H200 a transposed f16 add gains 5% from 256 bytes to a side, over 128.
    static constexpr int side = Width >= 8 ? 128 : Width == 4 ? 64 : 32;
    static constexpr int passes = side * side / Width / OPGEN_THREADS;
    static constexpr int elements = side * side + side;

    static __device__ __forceinline__ int offset(int a, int b) {
        return a * side + a / Width * Width + b;
    }

    // A thread's pack in one pass: its start along the axis that it runs on, and its row.
    static __device__ __forceinline__ int2 coordinates(int pass) {
        const int pack = pass * OPGEN_THREADS + int(threadIdx.x), per_row = side / Width;
        return {pack % per_row * Width, pack / per_row};
    }
};

template <class Member> struct staged_at {
    int byte = -1; // within shared memory, or negative where the member is read directly
};

template <class Group> struct staging;

template <class... Member> struct staging<group<Member...>> : staged_at<Member>... {
    static constexpr int width = traits<group<Member...>>::width;
    int bytes = 0;

    staging([[maybe_unused]] u32 transposed, [[maybe_unused]] int room) {
        (claim<Member>(transposed, room), ...);
    }

    template <class Which> __device__ __forceinline__ auto *tile_of() const {
        extern __shared__ uint4 tiles[];
        char *start = reinterpret_cast<char *>(tiles) + staged_at<Which>::byte;
        return reinterpret_cast<bits_t<typename traits<Which>::stored> *>(start);
    }
    template <class Which> __device__ __forceinline__ bool has() const {
        return staged_at<Which>::byte >= 0;
    }

    // Copies one pack of each staged array, whose lanes are `stride` apart.
    __device__ __forceinline__ void fill([[maybe_unused]] const place<group<Member...>> &from,
                                         [[maybe_unused]] const strides<group<Member...>> &stride,
                                         [[maybe_unused]] int offset) const {
        (fill_one(member<Member>(from.at), stride.template of<Member>(), from.lanes, offset), ...);
    }

  private:
    template <class Which> void claim([[maybe_unused]] u32 transposed, [[maybe_unused]] int room) {
        if constexpr (traits<Which>::is_read) {
            constexpr int own = tile_shape<width>::elements * traits<Which>::size;
            if (transposed >> traits<Which>::column & 1 && bytes + own <= room)
                staged_at<Which>::byte = std::exchange(bytes, bytes + own);
        }
    }

    template <class Which>
    __device__ __forceinline__ void fill_one([[maybe_unused]] const Which &from,
                                             [[maybe_unused]] i64 step, [[maybe_unused]] u32 lanes,
                                             [[maybe_unused]] int offset) const {
        if constexpr (traits<Which>::is_read) {
            if (!has<Which>())
                return;
            using S = typename traits<Which>::stored;
            auto *to = reinterpret_cast<pack<S, width> *>(tile_of<Which>() + offset);
            if (lanes == (1U << width) - 1 && step == 1 && misalignment<width>(from) == 0)
                start_copy(to, from.data);
            else
                *to = gather<S, width>(from.data, step, lanes);
        }
    }
};

template <class Group> struct tile_site : row_site<Group> {
    const staging<Group> &staged;
    int offset;

    template <int Width, class Member>
    __device__ __forceinline__ auto load(const Member &at) const {
        if (!staged.template has<Member>())
            return row_site<Group>::template load<Width>(at);
        return gather<typename traits<Member>::stored, Width>(
            staged.template tile_of<Member>() + offset, tile_shape<Width>::side, ~0U);
    }
};

template <class Op> struct strided_map {
    using arguments = typename Op::opgen_arguments;
    static constexpr int width = traits<arguments>::width;
    using tile = tile_shape<width>;

    arguments origin;
    rows<arguments, width> all;
    staging<arguments> staged;
    int passes;       // packs for each thread
    divisor tiles[2]; // along axes 0 and 1
    i64 blocks;

    strided_map(const opgen_plan &plan, const opgen_layout &layout)
        : origin(arguments::bind(plan)),
          all(layout.kept, true, !stays_aligned<width>(origin, layout.kept, 1)),
          staged(layout.transposed, opgen_queue_device(plan.queue)->shared_bytes),
          passes(all.packs < (1 << 19) ? 1 : 2), tiles(),
          blocks(divide_up(all.packs, passes * OPGEN_THREADS)) {
        if (!is_tiled())
            return;
        passes = tile::passes;
        blocks = layout.kept.size / layout.kept.extent[0] / layout.kept.extent[1];
        for (int axis : {0, 1}) {
            tiles[axis] = divisor::of(divide_up(layout.kept.extent[axis], tile::side));
            blocks *= i64(tiles[axis].value);
        }
    }

    OPGEN_INLINE bool is_tiled() const { return staged.bytes > 0; }

    struct corner {
        arguments at;
        i64 start[2];
    };

    __device__ __forceinline__ corner find_corner() const {
        i64 outer = blockIdx.x;
        const i64 a = tiles[0].take_from(outer) * tile::side,
                  b = tiles[1].take_from(outer) * tile::side;
        return {all.walked.locate(origin, outer, is_tiled() ? 2 : OPGEN_MAX_RANK), {a, b}};
    }

    template <int Axis>
    __device__ __forceinline__ place<arguments> find_in_tile(const corner &from, int pass) const {
        const auto &along = all.walked.axis[Axis], &other = all.walked.axis[1 - Axis];
        const int2 inside = tile::coordinates(pass);
        const i64 column = from.start[Axis] + inside.x, row = from.start[1 - Axis] + inside.y;
        const i64 length = row < i64(other.extent.value) ? i64(along.extent.value) : 0;
        return place_in_row(along.stride.move(other.stride.move(from.at, row), column), column,
                            length, width);
    }

    __device__ __forceinline__ void stage(const corner &from) const {
        OPGEN_NO_UNROLL
        for (int pass = 0; pass < tile::passes; pass++)
            staged.fill(find_in_tile<1>(from, pass), all.walked.axis[1].stride,
                        tile::offset(tile::coordinates(pass).y, tile::coordinates(pass).x));
    }

    // A pack's loads choose their way one after another, so hints get them all moving beforehand.
    __device__ __forceinline__ void prefetch(const place<arguments> &where) const {
        if (where.lanes & 1)
            prefetch_reads(where.at, all.stride());
    }

    __device__ __forceinline__ void prefetch_next(const place<arguments> &where, const corner &from,
                                                  int pass) const {
        constexpr int gap = OPGEN_THREADS * width, rows_per_pass = tile::side / tile::passes;
        const bool has_next = pass + 1 < passes;
        if (is_tiled()) {
            if (has_next && from.start[1] + tile::side <= i64(all.walked.axis[1].extent.value))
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
    const auto corner = work.find_corner();
    await_stream();
    if (work.is_tiled()) {
        work.stage(corner);
        work.prefetch(work.template find_in_tile<0>(corner, 0));
        await_copies();
        __syncthreads();
    }
    OPGEN_NO_UNROLL
    for (int pass = 0; pass < work.passes; pass++) {
        const i64 index = (i64(blockIdx.x) * work.passes + pass) * OPGEN_THREADS + threadIdx.x;
        if (!work.is_tiled() && index >= work.all.packs)
            return;
        const place<arguments> where = work.is_tiled() ? work.template find_in_tile<0>(corner, pass)
                                                       : work.all.find(work.origin, index);
        work.prefetch_next(where, corner, pass);
        const int2 inside = tile::coordinates(pass);
        if (where.lanes)
            map_at<Op, strided_map<Op>::width>(
                where.at, tile_site<arguments>{work.all.site(where), work.staged,
                                               tile::offset(inside.x, inside.y)});
    }
}

template <class Op> opgen_status launch_strided_map(const opgen_plan *plan) {
    opgen_layout room;
    const strided_map<Op> work(*plan, *opgen_layout_of(plan, &room));
    return launch<map_strided<Op>>(*plan, {work.blocks, OPGEN_THREADS, work.staged.bytes}, work);
}

} // namespace opgen::gpu
