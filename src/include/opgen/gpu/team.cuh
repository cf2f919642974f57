// Combining the states of several threads. Order is always kept: lower threads come first.
#pragma once

#include "launch.cuh"

namespace opgen::gpu {

constexpr int warp_size = 32, warps = OPGEN_THREADS / warp_size;

__device__ __forceinline__ int lane_id() {
    return int(threadIdx.x) % warp_size;
}

__device__ __forceinline__ int warp_id() {
    return int(threadIdx.x) / warp_size;
}

// A state of any type, as it passes between threads.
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

template <class State> __device__ __forceinline__ State from_below(const State &state, int lanes) {
    return by_words(state, [=](u32 word) { return __shfl_up_sync(~0U, word, lanes); });
}

template <class State> __device__ __forceinline__ State from_above(const State &state, int lanes) {
    return by_words(state, [=](u32 word) { return __shfl_down_sync(~0U, word, lanes); });
}

// Inclusive, within each run of `length` lanes, a power of two.
template <class Fold, class State>
__device__ __forceinline__ State warp_scan(const Fold &fold, State own, int length = warp_size) {
    for (int distance = 1; distance < length; distance *= 2) {
        const State earlier = from_below(own, distance);
        if ((lane_id() & (length - 1)) >= distance)
            own = fold.combine(earlier, own);
    }
    return own;
}

// Every thread gets the total. A barrier must come between two calls.
template <class Fold, class State>
__device__ __forceinline__ State block_total(const Fold &fold, State own) {
    __shared__ State totals[warps];
    own = warp_scan(fold, own);
    if (lane_id() == warp_size - 1)
        totals[warp_id()] = own;
    __syncthreads();
    return from_lane(warp_scan(fold, totals[lane_id() % warps], warps), warps - 1);
}

// A team is `size` threads of the block, `spacing` apart; both are powers of two. Its first thread
// gets the total. The whole block must call this.
template <class Fold, class State>
__device__ __forceinline__ State team_total(const Fold &fold, State own, int size, int spacing) {
    const int span = size * spacing;
    OPGEN_NO_UNROLL
    for (int distance = spacing; distance < smaller(span, warp_size); distance *= 2)
        own = fold.combine(own, from_above(own, distance));
    if (span <= warp_size || size == 1)
        return own;
    __shared__ State posted[OPGEN_THREADS];
    __syncthreads(); // the last call may still be reading
    posted[threadIdx.x] = own;
    __syncthreads();
    const int gap = spacing > warp_size ? spacing : warp_size;
    if ((int(threadIdx.x) & (span - 1)) < spacing) {
        OPGEN_NO_UNROLL
        for (int distance = gap; distance < span; distance += gap)
            own = fold.combine(own, posted[threadIdx.x + distance]);
    }
    return own;
}

} // namespace opgen::gpu
