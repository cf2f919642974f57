// Combining the states of several threads. Order is always kept: lower threads come first.
#pragma once

#include "lanes.cuh"

namespace opgen::gpu {

// Combines part(First) to part(First + Count - 1), in order and pairwise. Besides rounding less,
// that lets the compiler work out whatever is the same in every tree, such as counts.
template <int Count, int First = 0, class Fold, class Part>
__device__ __forceinline__ auto pairwise(const Fold &fold, const Part &part) {
    constexpr int half = power_of_two(Count - 1, Count);
    if constexpr (Count == 1) {
        return part(First);
    } else {
        const auto earlier = pairwise<half, First>(fold, part);
        return fold.combine(earlier, pairwise<Count - half, First + half>(fold, part));
    }
}

// Inclusive, within each run of `length` lanes, a power of two.
template <class Fold, class State>
__device__ __forceinline__ State warp_scan(const Fold &fold, State state, int length = warp_size) {
    for (int distance = 1; distance < length; distance *= 2) {
        const State earlier = from_below(state, distance);
        if ((lane_id() & (length - 1)) >= distance)
            state = fold.combine(earlier, state);
    }
    return state;
}

template <class Fold, class State>
__device__ __forceinline__ State warp_reduce(const Fold &fold, State state) {
    return from_lane(warp_scan(fold, state), warp_size - 1);
}

// Whether a state knows a quicker way than shuffles to fold a whole warp.
template <class State, class = void> constexpr bool has_over_warp = false;
template <class State>
constexpr bool has_over_warp<State, std::void_t<decltype(&State::over_warp)>> = true;

template <class Count> struct counting {
    __device__ __forceinline__ Count identity() const { return 0; }
    __device__ __forceinline__ Count combine(Count a, Count b) const { return a + b; }
};

#if OPGEN_ARCH >= 800
__device__ __forceinline__ u32 warp_reduce(const counting<u32> & /*fold*/, u32 own) {
    return __reduce_add_sync(~0U, own);
}
#endif

// Every thread gets the total. A barrier must come between two calls.
template <class Fold, class State>
__device__ __forceinline__ State block_reduce(const Fold &fold, State state) {
    __shared__ State totals[warps];
    state = warp_scan(fold, state);
    if (lane_id() == warp_size - 1)
        totals[warp_id()] = state;
    __syncthreads();
    return from_lane(warp_scan(fold, totals[lane_id() % warps], warps), warps - 1);
}

// Every thread's state.
template <class State>
__device__ __forceinline__ const State *states_in_shared_memory(const State &state) {
    __shared__ State shared[OPGEN_THREADS];
    __syncthreads(); // the last caller may still be reading
    shared[threadIdx.x] = state;
    __syncthreads();
    return shared;
}

// A thread group is `size` threads of the block, `spacing` apart; both are powers of two. Its first
// thread gets the total. The whole block must call this.
template <class Fold, class State>
__device__ __forceinline__ State group_reduce(const Fold &fold, State state, int size,
                                              int spacing) {
    const int span = size * spacing;
    OPGEN_NO_UNROLL
    for (int distance = spacing; distance < smaller(span, warp_size); distance *= 2)
        state = fold.combine(state, from_above(state, distance));
    if (span <= warp_size || size == 1)
        return state;
    const State *shared = states_in_shared_memory(state);
    const int gap = spacing > warp_size ? spacing : warp_size;
    if ((int(threadIdx.x) & (span - 1)) < spacing) {
        OPGEN_NO_UNROLL
        for (int distance = gap; distance < span; distance += gap)
            state = fold.combine(state, shared[threadIdx.x + distance]);
    }
    return state;
}

template <class State> struct group_prefix { State earlier, whole; };

// What a thread group's earlier threads hold, and what they all do. The whole block must call this.
template <class Fold, class State>
__device__ __forceinline__ group_prefix<State> group_scan(const Fold &fold, State state, int size,
                                                          int spacing) {
    const int span = size * spacing, lanes = smaller(span, warp_size),
              lane = lane_id() & (lanes - 1);
    OPGEN_NO_UNROLL
    for (int distance = spacing; distance < lanes; distance *= 2) {
        const State earlier = from_below(state, distance);
        if (lane >= distance)
            state = fold.combine(earlier, state);
    }
    const State below = from_below(state, spacing & (warp_size - 1));
    const State in_warp = lane >= spacing ? below : fold.identity();
    const int last =
        int(threadIdx.x) | ((lanes - 1) & -spacing); // of the thread group, in this warp
    if (span <= warp_size || size == 1)
        return {in_warp, from_lane(state, last)};
    const State *shared = states_in_shared_memory(state);
    const int gap = spacing > warp_size ? spacing : warp_size, warps_of_group = (span - 1) & -gap;
    group_prefix<State> found = {fold.identity(), fold.identity()};
    OPGEN_NO_UNROLL
    for (int other = last & ~warps_of_group; other <= (last | warps_of_group); other += gap) {
        found.earlier = other == last ? found.whole : found.earlier;
        found.whole = fold.combine(found.whole, shared[other]);
    }
    return {fold.combine(found.earlier, in_warp), found.whole};
}

// Which item a thread works on, and its rank in that item's thread group.
struct thread_coords {
    int item, rank, spacing, split;
    u32 item_set;

    __device__ __forceinline__ thread_coords(const opgen_thread_groups &thread_groups, u32 block) {
        const int inner = thread_groups.across ? thread_groups.items : thread_groups.group_size;
        const int low = int(threadIdx.x) & (inner - 1),
                  high = int(threadIdx.x) >> (__ffs(inner) - 1);
        item = thread_groups.across ? low : high;
        rank = thread_groups.across ? high : low;
        spacing = thread_groups.across ? thread_groups.items : 1;
        split = thread_groups.splits > 1 ? int(block / u32(thread_groups.item_sets)) : 0;
        item_set = block - split * u32(thread_groups.item_sets);
    }
};

// Gives every thread of a group its total of each of several states. The whole block must call
// this, with shared memory for all of those.
template <class Fold, class State, int Count>
__device__ __forceinline__ void share_totals(const Fold &fold, State (&own)[Count],
                                             const thread_coords &thread_coords, int size) {
    State *shared = reinterpret_cast<State *>(shared_memory()) + threadIdx.x;
    OPGEN_UNROLL
    for (int k = 0; k < Count; k++)
        shared[k * OPGEN_THREADS] = own[k];
    __syncthreads();
    OPGEN_NO_UNROLL
    for (int distance = 1; distance < size; distance *= 2) {
        // The threads whose states are already taken in help with the others.
        const int place = thread_coords.rank & (2 * distance - 1);
        OPGEN_NO_UNROLL
        for (int k = place; k < Count; k += 2 * distance) {
            State *earlier = shared + k * OPGEN_THREADS - place * thread_coords.spacing;
            *earlier = fold.combine(*earlier, earlier[distance * thread_coords.spacing]);
        }
        __syncthreads();
    }
    OPGEN_UNROLL
    for (int k = 0; k < Count; k++)
        own[k] = shared[k * OPGEN_THREADS - thread_coords.rank * thread_coords.spacing];
    __syncthreads();
}

} // namespace opgen::gpu
