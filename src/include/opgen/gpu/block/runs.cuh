// Atomics of one warp on one address take turns. Where elements are sorted by their indices, as
// particles are by cell, a run of lanes with one index combines its values first.
#pragma once

#include "router.cuh"

namespace opgen::gpu {

// The most lanes that combine. Twos take so few instructions that nvcc unrolls a loop around them.
enum class runs { none = 1, twos = 2, whole = warp_size };

template <class Op> __device__ __forceinline__ bool takes_runs(const router<Op> &route) {
    return !route.bins.copies && route.to.target.stride == 1 && route.to.target.size <= UINT32_MAX;
}

// For the whole warp: what suits indices like its last.
template <class Op> __device__ __forceinline__ runs runs_for(const router<Op> &route) {
    if (!takes_runs(route))
        return runs::none;
    const u32 gap = u32(route.last_index) - from_below(u32(route.last_index), 1);
    const u32 near = __ballot_sync(~0U, gap + 4 <= 8), steps = near & __ballot_sync(~0U, gap != 0);
    if (__popc(near) < tuning::near_lanes)
        return runs::none;
    return __popc(steps) < tuning::steps_for_twos ? runs::whole : runs::twos;
}

// For any lanes of a warp, since a clause's updates may depend on conditions.
template <runs Longest, class Op>
__device__ __forceinline__ void update_in_runs(router<Op> &route, u32 index,
                                               typename Op::opgen_state value) {
    constexpr u32 odd_lanes = 0xAAAAAAAA;
    const scatterer<Op> &to = route.to;
    const u32 present = __activemask(), own = 1U << lane_id();
    u32 joined = __ballot_sync(present, __shfl_up_sync(present, index, 1) == index) & present << 1;
    if constexpr (Longest == runs::twos)
        joined &= odd_lanes | ~(joined << 1 | joined >> 1);
    u32 reaching = joined; // the lanes whose runs go back so far
    OPGEN_UNROLL
    for (int distance = 1; distance < int(Longest); distance *= 2) {
        const auto earlier =
            by_words(value, [=](u32 word) { return __shfl_up_sync(present, word, distance); });
        if (reaching & own)
            value = to.combine(earlier, value);
        reaching &= reaching << distance;
    }
    route.last_index = index;
    if (joined >> 1 & own)
        return;
    if (Longest == runs::whole && index == route.hot_index)
        route.hot.add(to, value);
    else
        to.template update_at<typename scatterer<Op>::stored>(to.target.data + index, value);
}

} // namespace opgen::gpu
