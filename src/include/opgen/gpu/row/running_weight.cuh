// Finding where a running weight reaches its target, among tallies that lie in order. Only those
// count of which something takes part. Rounding may leave all of them short, and then it is the
// last.
#pragma once

#include <opgen/gpu/block/totals.cuh>
#include <opgen/kernel/order.hpp>

namespace opgen::gpu {

template <class Weight> struct running_weight {
    Weight target, scale;
    Weight before = 0; // the tally that was found
    bool is_reached = false;

    // Among the block's threads, each of which has one.
    template <class Tally> __device__ __forceinline__ int first_to_reach(const Tally &own) {
        constexpr int most_warps = OPGEN_SEARCHING_THREADS / warp_size;
        __shared__ Weight totals[most_warps], earlier[most_warps];
        __shared__ int offers[most_warps];
        const Weight through = warp_scan(counting<Weight>(), own.before),
                     below = from_below(through, 1);
        if (lane_id() == warp_size - 1)
            totals[warp_id()] = through;
        __syncthreads();
        const Weight of_warps =
            warp_reduce(counting<Weight>(), lane_id() < warp_id() ? totals[lane_id()] : Weight(0));
        const Weight sum = before + of_warps + (lane_id() > 0 ? below : 0);
        const int offer = offer_of(own.least <= own.most, (sum + own.before) * scale >= target);
        if (offer == int(least_over_warp(u32(offer))))
            offers[warp_id()] = offer, earlier[warp_id()] = sum;
        __syncthreads();
        const int best = least_over_warp(u32(offers[lane_id() % (blockDim.x / warp_size)]));
        const int thread =
            best < most_threads ? best : (most_threads - 1 - best) & (most_threads - 1);
        before = earlier[thread / warp_size];
        return thread;
    }

    // Whether the next tally is the best so far.
    template <class Tally> __device__ __forceinline__ bool goes_on_to(const Tally &next) {
        const bool is_best = !is_reached && next.least <= next.most;
        before += next.before;
        is_reached |= is_best && before * scale >= target;
        return is_best;
    }

  private:
    static constexpr int most_threads = OPGEN_SEARCHING_THREADS;

    // The least wins: that of the first thread that reaches the target, or else of the last.
    static __device__ __forceinline__ int offer_of(bool takes_part, bool reaches) {
        const int thread = threadIdx.x;
        return takes_part && reaches ? thread : (takes_part ? 2 : 3) * most_threads - 1 - thread;
    }
};

} // namespace opgen::gpu
