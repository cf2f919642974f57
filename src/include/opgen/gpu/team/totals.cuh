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

// Which item a thread works on, and which member of that item's team it is.
struct seat {
    int item, member, split;
    u32 group;

    __device__ __forceinline__ explicit seat(const opgen_reduce_shape &shape) {
        const int inner = shape.across ? shape.items : shape.team;
        const int low = int(threadIdx.x) & (inner - 1),
                  high = int(threadIdx.x) >> (__ffs(inner) - 1);
        item = shape.across ? low : high;
        member = shape.across ? high : low;
        split = shape.splits > 1 ? int(blockIdx.x / u32(shape.groups)) : 0;
        group = blockIdx.x - split * u32(shape.groups);
    }
};

} // namespace opgen::gpu
