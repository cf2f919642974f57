// MAP on any layout: by rows or, where an input is transposed, by tiles through shared memory.
// One kernel does both, since most of its code, and so of its compile time, is common to them.
#pragma once

#include "rows.cuh"

namespace opgen::gpu {

// A square of elements, contiguous along axis 1 as it is read from memory. Each run of Width rows
// is shifted by one pack, so that the packs which a warp gathers along axis 0 lie in different banks.
template <int Width> struct tile_shape {
    static constexpr int side = Width >= 16 ? 128 : Width >= 4 ? 64 : 32;
    static constexpr int packs_per_side = side / Width;
    static constexpr int passes = side * packs_per_side / OPGEN_THREADS;
    static constexpr int elements = side * side + side;

    static __device__ __forceinline__ int offset(int a, int b) { return a * side + a / Width * Width + b; }
};

template <class Member> struct staged_at {
    int byte = -1; // within shared memory, or negative where the member is read directly
};

template <class Group> struct staging;

template <class... Member> struct staging<group<Member...>> : staged_at<Member>... {
    static constexpr int width = traits<group<Member...>>::width;
    int bytes = 0;

    explicit staging([[maybe_unused]] u32 transposed) { (claim<Member>(transposed), ...); }

    template <class Which> __device__ __forceinline__ auto *tile_of() const {
        extern __shared__ uint4 tiles[];
        char *start = reinterpret_cast<char *>(tiles) + staged_at<Which>::byte;
        return reinterpret_cast<bits_t<typename traits<Which>::stored> *>(start);
    }
    template <class Which> __device__ __forceinline__ bool has() const { return staged_at<Which>::byte >= 0; }

    // Copies one pack of each staged array, whose lanes are `stride` apart.
    __device__ __forceinline__ void fill([[maybe_unused]] const place<group<Member...>> &from,
                                         [[maybe_unused]] const strides<group<Member...>> &stride, [[maybe_unused]] int offset) const {
        (fill_one(member<Member>(from.at), stride.template of<Member>(), from.lanes, offset), ...);
    }

  private:
    template <class Which> void claim([[maybe_unused]] u32 transposed) {
        if constexpr (traits<Which>::is_read) {
            constexpr int own = tile_shape<width>::elements * traits<Which>::size;
            if (transposed >> traits<Which>::column & 1 && bytes + own <= 48 << 10)
                staged_at<Which>::byte = std::exchange(bytes, bytes + own);
        }
    }

    template <class Which>
    __device__ __forceinline__ void fill_one([[maybe_unused]] const Which &from, [[maybe_unused]] i64 step,
                                             [[maybe_unused]] u32 lanes, [[maybe_unused]] int offset) const {
        if constexpr (traits<Which>::is_read) {
            if (!has<Which>())
                return;
            auto *to = tile_of<Which>() + offset;
#if OPGEN_ARCH >= 800
            // This copy waits for nothing and needs no register, so a whole tile is in flight at once.
            if constexpr (constexpr int size = width * traits<Which>::size; size >= 4)
                if (lanes == (1U << width) - 1 && step == 1 && misalignment<width>(from) == 0) {
                    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(u32(__cvta_generic_to_shared(to))),
                                 "l"(from.data), "n"(size) : "memory");
                    return;
                }
#endif
            gather<typename traits<Which>::stored, width>(from.data, step, lanes).store(to);
        }
    }
};

template <class Group> struct tile_site : row_site<Group> {
    const staging<Group> &staged;
    int offset;

    template <int Width, class Member> __device__ __forceinline__ auto load(const Member &at) const {
        if (!staged.template has<Member>())
            return row_site<Group>::template load<Width>(at);
        return gather<typename traits<Member>::stored, Width>(staged.template tile_of<Member>() + offset,
                                                             tile_shape<Width>::side, ~0U);
    }
};

template <class Op> struct strided_map {
    using arguments = typename Op::opgen_arguments;
    static constexpr int width = traits<arguments>::width;
    using tile = tile_shape<width>;

    arguments origin;
    rows<arguments, width> all;
    staging<arguments> staged;
    int passes; // packs for each thread
    divisor tiles[2]; // along axes 0 and 1
    i64 blocks;

    strided_map(const opgen_plan &plan, const opgen_layout &layout)
        : origin(arguments::bind(plan)), all(layout.kept, true, !stays_aligned<width>(origin, layout.kept, 1)),
          staged(layout.transposed), passes(all.packs < (1 << 19) ? 1 : TUNE("MP", 2)), tiles(),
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
        const i64 a = tiles[0].take_from(outer) * tile::side, b = tiles[1].take_from(outer) * tile::side;
        return {all.walked.locate(origin, outer, 2), {a, b}};
    }

    // Within a tile, along the axis that packs run on and along the other.
    static __device__ __forceinline__ int2 coordinates(int pass) {
        const int pack = pass * OPGEN_THREADS + int(threadIdx.x);
        return {pack % tile::packs_per_side * width, pack / tile::packs_per_side};
    }

    template <int Axis> __device__ __forceinline__ place<arguments> find_in_tile(const corner &from, int pass) const {
        const auto &along = all.walked.axis[Axis], &other = all.walked.axis[1 - Axis];
        const i64 column = from.start[Axis] + coordinates(pass).x, row = from.start[1 - Axis] + coordinates(pass).y;
        const i64 length = row < i64(other.extent.value) ? i64(along.extent.value) : 0;
        return place_in_row(along.stride.move(other.stride.move(from.at, row), column), column, length, width);
    }

    __device__ __forceinline__ void stage(const corner &from) const {
        OPGEN_NO_UNROLL
        for (int pass = 0; pass < tile::passes; pass++)
            staged.fill(find_in_tile<1>(from, pass), all.walked.axis[1].stride,
                        tile::offset(coordinates(pass).y, coordinates(pass).x));
    }

    // A pack's loads choose their way one after another, so a hint gets them all moving first.
    __device__ __forceinline__ place<arguments> approach(const corner &from, int pass) const {
        place<arguments> where = {origin, 0, false};
        const i64 index = (i64(blockIdx.x) * passes + pass) * OPGEN_THREADS + threadIdx.x;
        if (is_tiled())
            where = find_in_tile<0>(from, pass);
        else if (index < all.packs)
            where = all.find(origin, index);
        if (where.lanes & 1)
            prefetch_reads(where.at, all.stride());
        return where;
    }
};

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS) map_strided(const __grid_constant__ strided_map<Op> work) {
    using arguments = typename Op::opgen_arguments;
    using tile = typename strided_map<Op>::tile;
    const auto corner = work.is_tiled() ? work.find_corner() : typename strided_map<Op>::corner{work.origin, {}};
    await_stream();
    if (work.is_tiled())
        work.stage(corner);

    // Each round finds the next pack, and maps the one that the round before it found.
    place<arguments> next = {work.origin, 0, false};
    OPGEN_NO_UNROLL
    for (int pass = -1; pass < work.passes; pass++) {
        const place<arguments> now = next;
        if (pass + 1 < work.passes)
            next = work.approach(corner, pass + 1);
        if (pass == 0 && work.is_tiled()) {
#if OPGEN_ARCH >= 800
            asm volatile("cp.async.wait_all;" ::: "memory");
#endif
            __syncthreads();
        }
        const int2 inside = work.coordinates(pass);
        if (now.lanes)
            map_at<Op, strided_map<Op>::width>(now.at, tile_site<arguments>{work.all.site(now), work.staged, tile::offset(inside.x, inside.y)});
    }
}

template <class Op> opgen_status launch_strided_map(const opgen_plan *plan) {
    opgen_layout room;
    const strided_map<Op> work(*plan, *opgen_layout_of(plan, &room));
    return launch<map_strided<Op>>(*plan, {work.blocks, OPGEN_THREADS, work.staged.bytes}, work);
}

} // namespace opgen::gpu
