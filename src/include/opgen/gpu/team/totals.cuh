// Combining the states of several threads. Order is always kept: lower threads come first.
#pragma once

#include "lanes.cuh"

namespace opgen::gpu {

// Combines part(First) to part(First + Count - 1), in order and pairwise. Besides rounding less,
// that lets the compiler work out whatever is the same in every tree, such as counts.
template <int Count, int First = 0, class Fold, class Part>
__device__ __forceinline__ auto pairwise(const Fold &fold, const Part &part) {
    if constexpr (Count == 1)
        return part(First);
    else
        return fold.combine(pairwise<Count / 2, First>(fold, part),
                            pairwise<Count / 2, First + Count / 2>(fold, part));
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

template <class Fold, class State>
__device__ __forceinline__ State warp_total(const Fold &fold, State own) {
    return from_lane(warp_scan(fold, own), warp_size - 1);
}

template <class Count> struct counting {
    __device__ __forceinline__ Count identity() const { return 0; }
    __device__ __forceinline__ Count combine(Count a, Count b) const { return a + b; }
};

#if OPGEN_ARCH >= 800
__device__ __forceinline__ u32 warp_total(const counting<u32> & /*fold*/, u32 own) {
    return __reduce_add_sync(~0U, own);
}
#endif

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

// Every thread's state.
template <class State> __device__ __forceinline__ const State *posted_states(const State &own) {
    __shared__ State posted[OPGEN_THREADS];
    __syncthreads(); // the last caller may still be reading
    posted[threadIdx.x] = own;
    __syncthreads();
    return posted;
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
    const State *posted = posted_states(own);
    const int gap = spacing > warp_size ? spacing : warp_size;
    if ((int(threadIdx.x) & (span - 1)) < spacing) {
        OPGEN_NO_UNROLL
        for (int distance = gap; distance < span; distance += gap)
            own = fold.combine(own, posted[threadIdx.x + distance]);
    }
    return own;
}

template <class State> struct team_prefix { State earlier, whole; };

// What a team's earlier threads hold, and what they all do. The whole block must call this.
template <class Fold, class State>
__device__ __forceinline__ team_prefix<State> team_scan(const Fold &fold, State own, int size,
                                                        int spacing) {
    const int span = size * spacing, lanes = smaller(span, warp_size),
              lane = lane_id() & (lanes - 1);
    OPGEN_NO_UNROLL
    for (int distance = spacing; distance < lanes; distance *= 2) {
        const State earlier = from_below(own, distance);
        if (lane >= distance)
            own = fold.combine(earlier, own);
    }
    const State below = from_below(own, spacing & (warp_size - 1));
    const State in_warp = lane >= spacing ? below : fold.identity();
    const int last = int(threadIdx.x) | ((lanes - 1) & -spacing); // of the team, in this warp
    if (span <= warp_size || size == 1)
        return {in_warp, from_lane(own, last)};
    const State *posted = posted_states(own);
    const int gap = spacing > warp_size ? spacing : warp_size, warps_of_team = (span - 1) & -gap;
    team_prefix<State> found = {fold.identity(), fold.identity()};
    OPGEN_NO_UNROLL
    for (int other = last & ~warps_of_team; other <= (last | warps_of_team); other += gap) {
        found.earlier = other == last ? found.whole : found.earlier;
        found.whole = fold.combine(found.whole, posted[other]);
    }
    return {fold.combine(found.earlier, in_warp), found.whole};
}

// Which item a thread works on, and which member of that item's team it is.
struct seat {
    int item, member, spacing, split;
    u32 group;

    __device__ __forceinline__ seat(const opgen_teams &teams, u32 block) {
        const int inner = teams.across ? teams.items : teams.team;
        const int low = int(threadIdx.x) & (inner - 1),
                  high = int(threadIdx.x) >> (__ffs(inner) - 1);
        item = teams.across ? low : high;
        member = teams.across ? high : low;
        spacing = teams.across ? teams.items : 1;
        split = teams.splits > 1 ? int(block / u32(teams.groups)) : 0;
        group = block - split * u32(teams.groups);
    }
};

// Gives every member of a team its total of each of several states. The whole block must call this,
// with shared memory for all of those.
template <class Fold, class State, int Count>
__device__ __forceinline__ void share_totals(const Fold &fold, State (&own)[Count],
                                             const seat &seat, int size) {
    State *posted = reinterpret_cast<State *>(shared_memory()) + threadIdx.x;
    OPGEN_UNROLL
    for (int k = 0; k < Count; k++)
        posted[k * OPGEN_THREADS] = own[k];
    __syncthreads();
    OPGEN_NO_UNROLL
    for (int distance = 1; distance < size; distance *= 2) {
        // The members whose states are already taken in help with the others.
        const int place = seat.member & (2 * distance - 1);
        OPGEN_NO_UNROLL
        for (int k = place; k < Count; k += 2 * distance) {
            State *earlier = posted + k * OPGEN_THREADS - place * seat.spacing;
            *earlier = fold.combine(*earlier, earlier[distance * seat.spacing]);
        }
        __syncthreads();
    }
    OPGEN_UNROLL
    for (int k = 0; k < Count; k++)
        own[k] = posted[k * OPGEN_THREADS - seat.member * seat.spacing];
    __syncthreads();
}

} // namespace opgen::gpu
