// Any layout as rows of packs. A division finds a pack's row; its elements need none.
#pragma once

#include "launch.cuh"

#include <opgen/kernel/axes.hpp>
#include <opgen/kernel/held.hpp>

namespace opgen::gpu {

// A pack that starts `offset` elements into the first of two aligned ones.
template <class S, int Width>
__device__ __forceinline__ pack<S, Width> load_shifted(const bits_t<S> *at, int offset) {
    constexpr int words = sizeof(pack<S, Width>) / 4;
    struct both {
        u32 word[2 * words];
    };
    struct one {
        u32 word[words];
    } wanted;
    const pack<S, Width> packs[] = {pack<S, Width>::load(at - offset),
                                    pack<S, Width>::load(at - offset + Width)};
    both source = bit_cast<both>(packs);
    const int bytes = offset * int(sizeof(bits_t<S>));
    // Registers cannot be indexed, so the words move by each power of two in turn.
    OPGEN_UNROLL
    for (int step = words / 2; step > 0; step /= 2) {
        OPGEN_UNROLL
        for (int at = 0; at < words + step; at++)
            source.word[at] = bytes & 4 * step ? source.word[at + step] : source.word[at];
    }
    OPGEN_UNROLL
    for (int at = 0; at < words; at++)
        wanted.word[at] = __funnelshift_r(source.word[at], source.word[at + 1], 8 * bytes);
    return bit_cast<pack<S, Width>>(wanted);
}

template <class S, int Width>
__device__ __forceinline__ pack<S, Width> gather(const bits_t<S> *at, i64 step, u32 lanes) {
    pack<S, Width> packed = {};
    OPGEN_UNROLL
    for (int lane = 0; lane < Width; lane++, at += step)
        if (lanes >> lane & 1)
            packed.add(lane, *at);
    return packed;
}

// A pack within a row. Each array takes the widest access that its stride and address allow.
template <class Group> struct row_site {
    const strides<Group> &stride;
    u32 lanes;        // a bit for each that lies within the row
    bool is_interior; // a pack's width from both ends, so that loads may reach past it

    __device__ __forceinline__ bool has(int lane) const { return lanes >> lane & 1; }
    template <class Member> __device__ __forceinline__ i64 step() const {
        return stride.template of<Member>();
    }

    template <int Width, class Member>
    __device__ __forceinline__ auto load(const Member &at) const {
        using S = typename traits<Member>::stored;
        if (step<Member>() == 0)
            return pack<S, Width>::splat(*at.data);
        if (is_whole<Width>(at))
            return pack<S, Width>::load(at.data);
        if constexpr (sizeof(pack<S, Width>) >= 4)
            if (is_interior && step<Member>() == 1)
                return load_shifted<S, Width>(at.data, misalignment<Width>(at));
        return gather<S, Width>(at.data, step<Member>(), lanes);
    }

    template <class Member, class S, int Width>
    __device__ __forceinline__ void store(const Member &at, const pack<S, Width> &packed) const {
        if (is_whole<Width>(at))
            return packed.store(at.data);
        bits_t<S> *to = at.data;
        OPGEN_UNROLL
        for (int lane = 0; lane < Width; lane++, to += step<Member>())
            if (has(lane))
                *to = packed.code(lane);
    }

  private:
    template <int Width, class Member>
    __device__ __forceinline__ bool is_whole(const Member &at) const {
        return lanes == (1U << Width) - 1 && step<Member>() == 1 && misalignment<Width>(at) == 0;
    }
};

// Where the arrays are known to be whole, though a position may step by more than one.
template <class Group> struct whole_row_site : whole_site {
    const strides<Group> &stride;

    template <class Member> __device__ __forceinline__ i64 step() const {
        return stride.template of<Member>();
    }
};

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

template <int Width, class... Member>
bool stays_aligned(const group<Member...> &origin, const opgen_axes &planned, int first_axis) {
    bool aligned = is_aligned<Width>(origin);
    for (int axis = first_axis; axis < planned.rank; axis++)
        aligned &= ((!is_array<Member> ||
                     stride_of<Member>::in(planned.stride[axis]).elements % Width == 0) &&
                    ...);
    return aligned;
}

// Packs have Width lanes, or just one if `packed` is false.
template <class Group, int Width> struct rows {
    axes<Group> walked;
    int width;
    // Where rows start unevenly, their first packs start early, so that the rest are aligned.
    bool realigns;
    divisor packs_per_row;
    i64 packs;

    rows(const opgen_axes &planned, bool packed, bool may_be_misaligned)
        : walked(planned), width(packed ? Width : 1),
          realigns(packed && may_be_misaligned && planned.extent[0] >= 8 * Width) {
        const i64 per_row = divide_up(planned.extent[0] + (realigns ? width - 1 : 0), width);
        packs_per_row = divisor::of(per_row);
        packs = planned.size ? planned.size / planned.extent[0] * per_row : 0;
    }

    __device__ __forceinline__ const strides<Group> &stride() const {
        return walked.axis[0].stride;
    }

    __device__ __forceinline__ place<Group> find(Group at, i64 index) const {
        if (walked.rank > 1) {
            i64 row = index;
            index = packs_per_row.take_from(row);
            at = walked.locate(at, row, 1);
        }
        const i64 column = index * width - (realigns ? leading_misalignment<Width>(at) : 0);
        return place_in_row(stride().move(at, column), column, i64(walked.axis[0].extent.value),
                            width);
    }

    // Where every pack is whole, and there are fewer than 2^31. The casts shorten the arithmetic.
    __device__ __forceinline__ Group find_aligned(const Group &origin, u32 index) const {
        i64 row = index;
        const u32 column = u32(packs_per_row.take_from(row));
        const Group first = walked.rank == 2 ? walked.axis[1].stride.move(origin, u32(row))
                                             : walked.locate(origin, u32(row), 1);
        return stride().move(first, i64(column) * Width);
    }

    __device__ __forceinline__ row_site<Group> site(const place<Group> &where) const {
        return {stride(), where.lanes, where.is_interior};
    }

    // Loads the packs first, first + step and so on, if every one is there, whole and aligned. That
    // puts them all in flight at once, which loads that choose their own way cannot be.
    template <int Depth>
    __device__ __forceinline__ bool load_all(held<Group, Width> (&into)[Depth],
                                             const strides<Group> &of_lanes, const Group &origin,
                                             i64 first, i64 step, i64 end) const {
        if (first + (Depth - 1) * step >= end || !of_lanes.arrays_are_contiguous())
            return false;
        const whole_row_site<Group> site = {{}, of_lanes};
        const place<Group> start = find(origin, first);
        if (!is_whole(start))
            return false;
        into[0].load(site, start.at);
        if (const i64 gap = step * width;
            (Depth - 1) * gap + width <= start.left) { // all in one row
            if (!is_aligned<Width>(stride().move(start.at, gap)))
                return false;
            OPGEN_UNROLL
            for (int d = 1; d < Depth; d++)
                into[d].load(site, stride().move(start.at, d * gap));
            return true;
        }
        OPGEN_UNROLL
        for (int d = 1; d < Depth; d++) {
            const place<Group> where = find(origin, first + d * step);
            if (!is_whole(where))
                return false;
            into[d].load(site, where.at);
        }
        return true;
    }

  private:
    __device__ __forceinline__ bool is_whole(const place<Group> &where) const {
        return where.lanes == (1U << width) - 1 && is_aligned<Width>(where.at);
    }
};

template <class Member>
__device__ __forceinline__ void prefetch_read([[maybe_unused]] const Member &at,
                                              [[maybe_unused]] i64 step) {
    if constexpr (traits<Member>::is_read)
        if (step == 1)
            prefetch(at.data);
}

// The inputs that are contiguous along `stride`.
template <class... Member>
__device__ __forceinline__ void
prefetch_reads([[maybe_unused]] const group<Member...> &at,
               [[maybe_unused]] const strides<group<Member...>> &stride) {
    (prefetch_read(member<Member>(at), stride.template of<Member>()), ...);
}

} // namespace opgen::gpu
