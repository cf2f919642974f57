// Passing a state of any type between the lanes of a warp.
#pragma once

#include <opgen/gpu/machine.cuh>

namespace opgen::gpu {

__device__ __forceinline__ u32 first_bits(int count) {
    return count >= 32 ? ~0U : count > 0 ? (1U << count) - 1 : 0;
}

template <class State> struct words {
    static constexpr int count = (sizeof(State) + 3) / 4;
    u32 word[count];

    static __device__ __forceinline__ words of(const State &state) {
        words packed = {};
        memcpy(packed.word, &state, sizeof state);
        return packed;
    }
    __device__ __forceinline__ State state() const {
        State unpacked;
        memcpy(&unpacked, word, sizeof unpacked);
        return unpacked;
    }
};

template <class State, class Move>
__device__ __forceinline__ State by_words(const State &state, Move move) {
    words<State> packed = words<State>::of(state);
    OPGEN_UNROLL
    for (u32 &word : packed.word)
        word = move(word);
    return packed.state();
}

template <class State> __device__ __forceinline__ State from_lane(const State &state, int lane) {
    return by_words(state, [=](u32 word) { return __shfl_sync(~0U, word, lane); });
}

template <class State> __device__ __forceinline__ State from_partner(const State &state, int bit) {
    return by_words(state, [=](u32 word) { return __shfl_xor_sync(~0U, word, bit); });
}

template <class State> __device__ __forceinline__ State from_below(const State &state, int lanes) {
    return by_words(state, [=](u32 word) { return __shfl_up_sync(~0U, word, lanes); });
}

template <class State> __device__ __forceinline__ State from_above(const State &state, int lanes) {
    return by_words(state, [=](u32 word) { return __shfl_down_sync(~0U, word, lanes); });
}

} // namespace opgen::gpu
