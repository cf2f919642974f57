// How a MAP reads transposed inputs: each block passes a tile of axes 0 and 1 through shared
// memory.
#pragma once

#include "rows.cuh"
#include "transfers.cuh"

namespace opgen::gpu {

// A tile is contiguous along axis 1, as it is read from memory. Each run of Width rows is shifted
// by one pack, so that the packs which a warp gathers along axis 0 lie in different banks.
template <int Width, int Side0, int Side1> struct tile_shape {
    template <int Axis> static constexpr int side = Axis == 0 ? Side0 : Side1;
    static constexpr int elements = Side0 * Side1 + Side0;

    // A thread's pack in one pass: its start along the axis that it runs on, and its row.
    template <int Axis> static __device__ __forceinline__ int2 coordinates(int pass) {
        const u32 pack = pass * OPGEN_THREADS + threadIdx.x, per_row = side<Axis> / Width;
        return {int(pack % per_row * Width), int(pack / per_row)};
    }

    // Where that pack starts in shared memory. Along axis 0, its lanes are Side1 apart.
    template <int Axis> static __device__ __forceinline__ int offset(int pass) {
        const int2 own = coordinates<Axis>(pass);
        const int a = Axis == 0 ? own.x : own.y, b = Axis == 0 ? own.y : own.x;
        return a * Side1 + a / Width * Width + b;
    }
};

template <class Member> struct staged_at {
    int byte = -1; // within shared memory, or negative where the member is read directly
};

template <class Group, class Shape> struct staging;

template <class... Member, class Shape>
struct staging<group<Member...>, Shape> : staged_at<Member>... {
    int bytes = 0;

    staging([[maybe_unused]] u32 transposed, [[maybe_unused]] int room) {
        (claim<Member>(transposed, room), ...);
    }

    template <class Which> __device__ __forceinline__ auto *tile_of() const {
        char *start = shared_memory() + staged_at<Which>::byte;
        return reinterpret_cast<bits_t<typename traits<Which>::stored> *>(start);
    }
    template <class Which> OPGEN_INLINE bool has() const { return staged_at<Which>::byte >= 0; }

  private:
    template <class Which> void claim([[maybe_unused]] u32 transposed, [[maybe_unused]] int room) {
        if constexpr (traits<Which>::is_read) {
            constexpr int own = Shape::elements * traits<Which>::size;
            if (transposed >> traits<Which>::column & 1 && bytes + own <= room)
                staged_at<Which>::byte = std::exchange(bytes, bytes + own);
        }
    }
};

struct tile_counts {
    divisor counts[2] = {}; // along axes 0 and 1
    i64 blocks = 0;

    OPGEN_OUT_OF_LINE void count(const opgen_axes &planned, int side_0, int side_1) {
        const int64_t *extent = planned.extent;
        counts[0] = divisor::of(divide_up(extent[0], side_0));
        counts[1] = divisor::of(divide_up(extent[1], side_1));
        blocks = planned.size / extent[0] / extent[1] * i64(counts[0].value * counts[1].value);
    }
};

template <class Group, class Shape> struct tiling : staging<Group, Shape>, tile_counts {
    tiling(const opgen_plan &plan, const opgen_layout &layout)
        : staging<Group, Shape>(layout.transposed, opgen_queue_device(plan.queue)->shared_bytes) {
        if (is_used())
            count(layout.kept, Shape::template side<0>, Shape::template side<1>);
    }

    OPGEN_INLINE bool is_used() const { return this->bytes > 0; }

    struct corner {
        Group at;
        i64 start[2];
    };

    __device__ __forceinline__ corner find_corner(const axes<Group> &walked,
                                                  const Group &origin) const {
        i64 outer = blockIdx.x;
        const i64 a = counts[0].take_from(outer) * Shape::template side<0>,
                  b = counts[1].take_from(outer) * Shape::template side<1>;
        return {walked.locate(origin, outer, is_used() ? 2 : OPGEN_MAX_RANK), {a, b}};
    }
};

} // namespace opgen::gpu
