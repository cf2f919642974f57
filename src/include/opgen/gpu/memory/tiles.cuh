// A block's walk through its tiles, and a thread's lines within them. tiles.h has the idea.
#pragma once

#include "shared_tiles.cuh"

namespace opgen::gpu {

// A thread's place among the folded axes of any tile, or among the kept ones.
template <class Group> struct stand {
    strides<Group> offset;
    int first;   // along its line
    u32 missing; // the axes whose last tile ends before this place
};

// Elements of a tile that one thread takes in turn.
template <class Group> struct line {
    Group at;
    strides<Group> stride; // from one to the next
    int left, step;        // along the axis

    OPGEN_INLINE bool has(int count) const { return left > (count - 1) * step; }
    OPGEN_INLINE Group operator[](int k) const { return stride.move(at, k); }
    OPGEN_INLINE void drop(int count) {
        at = stride.move(at, count);
        left -= count * step;
    }
};

template <class Group, bool StagesOutputs> struct tiled;

// Without StagesOutputs, outputs are written straight to global memory.
template <class... Member, bool StagesOutputs>
struct tiled<group<Member...>, StagesOutputs> : opgen_tiling {
    using members = group<Member...>;
    using steps = strides<members>;
    static constexpr int rows = steps::rows;

    struct tile {
        tile_corner corners[rows];
        u32 last_along;
    };

    members origin;
    opgen_shared_tile shared_tiles[rows];

    // Calls visit(tile, ends_fold) for each of a block's tiles. While one arrives, the corners of
    // the next are worked out. One large tile at a time is faster than two small ones in turn.
    template <class Visit>
    __device__ __forceinline__ void walk(u32 group, int split, Visit visit) const {
        __shared__ tile pair[2];
        const i64 first = group * per_fold + split * per_block;
        const int own = int(smaller(per_fold - split * per_block, per_block));
        OPGEN_NO_UNROLL
        for (int k = -1; k < own; k++) {
            const tile &now = pair[k & 1];
            if (k >= 0) {
                __syncthreads();
                copy<false>(now);
            }
            if (k + 1 < own && threadIdx.x < rows)
                find(pair[~k & 1], first + k + 1);
            if (k < 0)
                continue;
            await_copies();
            __syncthreads();
            visit(now, k + 1 == own);
            if constexpr (StagesOutputs) {
                __syncthreads();
                copy<true>(now);
            }
        }
    }

    __device__ __forceinline__ stand<members> stand_of(const opgen_thread_layout &layout,
                                                       u32 thread) const {
        stand<members> start = {{}, thread < u32(layout.threads) ? 0 : 1 << 30, 0};
        OPGEN_NO_UNROLL
        for (u32 left = start.first ? 0 : layout.spread; left; left &= left - 1) {
            const int along = lowest_axis(left);
            int place = int(short_divisor{axis[along].threads}.take_from(thread));
            if (along == layout.axis)
                start.first = place *= layout.spacing;
            else
                start.missing |= u32(place >= axis[along].last_side) << along;
            start.offset = start.offset.plus(steps_along(along), place);
        }
        return start;
    }

    __device__ __forceinline__ members corner_of([[maybe_unused]] const tile &in) const {
        return {corner_of_one<Member>(in)...};
    }

    __device__ __forceinline__ line<members> line_of(const tile &in,
                                                     const opgen_thread_layout &layout,
                                                     const stand<members> &start,
                                                     const members &from) const {
        const int left =
            smaller(side_of(*this, layout.axis, in.last_along) - start.first, layout.reach);
        return {start.offset.move(from, 1), steps{}.plus(steps_along(layout.axis), layout.step),
                start.missing & in.last_along ? 0 : left, layout.step};
    }

  private:
    template <class Which>
    static constexpr bool is_staged = is_array<Which> && (StagesOutputs || traits<Which>::is_read);

    __device__ __forceinline__ steps steps_along([[maybe_unused]] int along) const {
        return {stride_of<Member>::equal_to(step_along<Member>(along))...};
    }

    template <class Which>
    __device__ __forceinline__ i64 step_along([[maybe_unused]] int along) const {
        if constexpr (is_staged<Which>)
            return shared_tiles[steps::template row_of<Which>()].pitch[along];
        else if constexpr (is_walked<Which>)
            return shared_tiles[steps::template row_of<Which>()].stride[along];
        else
            return 0;
    }

    template <class Which>
    __device__ __forceinline__ Which corner_of_one([[maybe_unused]] const tile &in) const {
        constexpr int row = steps::template row_of<Which>();
        if constexpr (is_staged<Which>)
            return {reinterpret_cast<decltype(Which::data)>(shared_memory() +
                                                            in.corners[row].first_element)};
        else if constexpr (is_array<Which>) // with in_global_memory(), nvcc 13.0 never finishes
            return {reinterpret_cast<decltype(Which::data)>(in.corners[row].global)};
        else if constexpr (is_walked<Which>)
            return {in.corners[row].global};
        else
            return member<Which>(origin);
    }

    // A thread for each shared-memory tile.
    __device__ __forceinline__ void find(tile &found, i64 number) const {
        const opgen_shared_tile &shared_tile = shared_tiles[threadIdx.x];
        i64 offset = 0;
        u32 last_along = 0;
        OPGEN_NO_UNROLL
        for (u32 left = cut; left; left &= left - 1) {
            const int along = lowest_axis(left);
            const i64 place = divisor{axis[along].tiles}.take_from(number);
            last_along |= u32(u64(place) + 1 == axis[along].tiles.value) << along;
            offset += place * axis[along].side.value * shared_tile.stride[along];
        }
        const int lead = shared_tile.run[last_along >> shared_tile.run_axis & 1].lead;
        const i64 global = shared_tile.origin + offset * shared_tile.size - lead;
        const int shared = shared_tile.start + int(global & (OPGEN_CHUNK_BYTES - 1));
        found.corners[threadIdx.x] = {global, int(shared_address(shared_memory() + shared)),
                                      shared + lead};
        if (threadIdx.x == 0)
            found.last_along = last_along;
    }

    template <bool Stores> __device__ __forceinline__ void copy(const tile &in) const {
        OPGEN_NO_UNROLL
        for (int row = 0; row < rows; row++) {
            const tile_copier copier = {*this, shared_tiles[row], in.corners[row], in.last_along};
            if (Stores && shared_tiles[row].is_stored)
                copier.store();
            if (!Stores && shared_tiles[row].is_loaded)
                copier.start_loading();
        }
    }
};

} // namespace opgen::gpu
