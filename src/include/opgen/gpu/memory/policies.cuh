// The ways in which a pack can lie in memory, beyond the whole_policy of kernel/fragment.hpp.
#pragma once

#include <opgen/gpu/machine.cuh>
#include <opgen/kernel/axes.hpp>
#include <opgen/kernel/fragment.hpp>

namespace opgen::gpu {

// A pack that starts `offset` elements into the first of two aligned ones.
template <class S, int Width>
__device__ __forceinline__ pack<S, Width> shifted(const pack<S, Width> (&packs)[2], int offset) {
    constexpr int size = sizeof(bits_t<S>), words = sizeof(pack<S, Width>) / 4;
    struct both {
        u32 word[2 * words];
    };
    struct one {
        u32 word[words];
    } wanted;
    both source = bit_cast<both>(packs);
    const int bytes = offset * size;
    // Registers cannot be indexed, so the words move by each power of two in turn.
    OPGEN_UNROLL
    for (int step = words / 2; step > 0 && 4 * step >= size; step /= 2) {
        OPGEN_UNROLL
        for (int at = 0; at < words + step; at++)
            source.word[at] = bytes & 4 * step ? source.word[at + step] : source.word[at];
    }
    OPGEN_UNROLL
    for (int at = 0; at < words; at++)
        wanted.word[at] = size >= 4
                              ? source.word[at]
                              : __funnelshift_r(source.word[at], source.word[at + 1], 8 * bytes);
    return bit_cast<pack<S, Width>>(wanted);
}

template <class S, int Width>
__device__ __forceinline__ pack<S, Width> load_shifted(const bits_t<S> *at, int offset) {
    const pack<S, Width> packs[] = {pack<S, Width>::load(at - offset),
                                    pack<S, Width>::load(at - offset + Width)};
    return shifted(packs, offset);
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
template <class Group> struct row_policy {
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
        if constexpr (!is_compound<S> && sizeof(pack<S, Width>) >= 4 &&
                      sizeof(pack<S, Width>) <= 16)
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
template <class Group> struct whole_row_policy : whole_policy {
    const strides<Group> &stride;

    template <class Member> __device__ __forceinline__ i64 step() const {
        return stride.template of<Member>();
    }
};

// A pack of a tile that is unaligned or incomplete. Lanes past the end repeat the last element,
// which changes no result that is stored, and shows the user's code no made-up value.
struct edge_policy : whole_policy {
    int last; // the lane of the last element, which may be negative

    __device__ __forceinline__ bool has(int lane) const { return lane <= last; }

    template <int Width, class Member>
    __device__ __forceinline__ auto load(const Member &at) const {
        pack<typename traits<Member>::stored, Width> packed = {};
        OPGEN_UNROLL
        for (int lane = 0; lane < Width; lane++)
            packed.add(lane, at.data[smaller(lane, last)]);
        return packed;
    }

    template <class Member, class S, int Width>
    __device__ __forceinline__ void store(const Member &at, const pack<S, Width> &packed) const {
        OPGEN_UNROLL
        for (int lane = 0; lane < Width; lane++)
            if (has(lane))
                at.data[lane] = packed.code(lane);
    }
};

} // namespace opgen::gpu
