// Any layout as rows of packs. A division finds a pack's row; its elements need none.
#pragma once

#include "policies.cuh"

namespace opgen::gpu {

template <class Group> struct place {
    Group at; // lane 0, even where that lies before the row
    u32 lanes;
    bool is_interior;
    i64 left; // elements from lane 0 to the row's end
};

// The lanes of a pack that starts at `column`, in a row of `length`.
template <class Group>
__device__ __forceinline__ place<Group> place_in_row(const Group &at, i64 column, i64 length,
                                                     int width) {
    const i64 left = length - column;
    const int end = left >= width ? width
                    : left > 0    ? int(left)
                                  : 0,
              begin = column < 0 ? -int(column) : 0;
    return {at, ((1U << end) - 1) >> begin << begin, column >= width && left >= 2 * width, left};
}

// That of the first array written, or else of the first array.
template <int Width, class... Member>
OPGEN_INLINE int leading_misalignment([[maybe_unused]] const group<Member...> &at) {
    [[maybe_unused]] constexpr bool writes = (traits<Member>::is_written || ...);
    int found = -1;
    ((found = found < 0 && is_array<Member> && traits<Member>::is_written == writes
                  ? misalignment<Width>(member<Member>(at)) & (Width - 1)
                  : found),
     ...);
    return found < 0 ? 0 : found;
}

template <class Group, int Width> struct rows : opgen_packing {
    axes<Group> walked;

    __device__ __forceinline__ const strides<Group> &stride() const {
        return walked.axis[0].stride;
    }

    __device__ __forceinline__ place<Group> find(Group at, i64 index) const {
        if (walked.rank > 1) {
            i64 row = index;
            index = divisor{packs_per_row}.take_from(row);
            at = walked.locate(at, row, 1);
        }
        const i64 column = index * width - (realigns ? leading_misalignment<Width>(at) : 0);
        return place_in_row(stride().move(at, column), column, i64(walked.axis[0].extent.value),
                            width);
    }

    // Where every pack is whole, and there are fewer than 2^31.
    __device__ __forceinline__ Group find_aligned(const Group &origin, u32 index) const {
        u32 row = index;
        const u32 column = divisor{packs_per_row}.take_from(row);
        const Group first = walked.rank == 2 ? walked.axis[1].stride.move(origin, row)
                                             : walked.locate(origin, row, 1);
        return stride().move(first, i64(column) * Width);
    }

    __device__ __forceinline__ row_policy<Group> policy(const place<Group> &where) const {
        return {stride(), where.lanes, where.is_interior};
    }

    // Loads the packs first, first + step and so on, if every one is there, whole and aligned. That
    // puts them all in flight at once, which loads that choose their own way cannot be.
    template <int Depth>
    __device__ __forceinline__ bool load_all(fragment<Group, Width> (&into)[Depth],
                                             const strides<Group> &of_lanes, const Group &origin,
                                             i64 first, i64 step, i64 end) const {
        if (first + (Depth - 1) * step >= end || !of_lanes.arrays_are_contiguous())
            return false;
        const whole_row_policy<Group> policy = {{}, of_lanes};
        const place<Group> start = find(origin, first);
        if (!is_whole(start))
            return false;
        into[0].load(policy, start.at);
        if (const i64 gap = step * width;
            (Depth - 1) * gap + width <= start.left) { // all in one row
            if (!is_aligned<Width>(stride().move(start.at, gap)))
                return false;
            OPGEN_UNROLL
            for (int d = 1; d < Depth; d++)
                into[d].load(policy, stride().move(start.at, d * gap));
            return true;
        }
        OPGEN_UNROLL
        for (int d = 1; d < Depth; d++) {
            const place<Group> where = find(origin, first + d * step);
            if (!is_whole(where))
                return false;
            into[d].load(policy, where.at);
        }
        return true;
    }

  private:
    __device__ __forceinline__ bool is_whole(const place<Group> &where) const {
        return where.lanes == (1U << width) - 1 && is_aligned<Width>(where.at);
    }
};

} // namespace opgen::gpu
