// Totals that every thread of a team gets, where a team is part of a warp, a block, or a cluster of
// blocks. Clusters need sm_90.
#pragma once

#include "lanes.cuh"

#include <opgen/gpu/memory/barriers.cuh>

namespace opgen::gpu {

// Warps post their states at the start of shared memory, in two rooms that take turns. In a cluster
// each posts straight into every block's, whose barrier counts the bytes. The cluster's own barrier
// would flush the caches each time.
class meeting {
    static constexpr int barrier_bytes = 2 * sizeof(barrier);
    const opgen_meeting &plan;
    const int rank; // of this block in its cluster
    u32 turns = 0;

  public:
    __device__ __forceinline__ meeting(const opgen_meeting &plan, int rank) : plan(plan), rank(rank) {}

    // A block may post once all have opened. The wait is apart, so that loads can start before it.
    __device__ __forceinline__ void open() const {
#if OPGEN_ARCH >= 900
        if (plan.blocks == 1)
            return;
        if (threadIdx.x < 2) {
            barriers()[threadIdx.x].start(1);
            asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
        }
        __syncthreads();
        asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
#endif
    }

    __device__ __forceinline__ void await_opening() const {
#if OPGEN_ARCH >= 900
        if (plan.blocks > 1)
            asm volatile("barrier.cluster.wait;" ::: "memory");
#endif
    }

    // The whole block must call this, and the whole cluster.
    template <class Fold, class State>
    __device__ __forceinline__ State total(const Fold &fold, State own) {
        own = over_lanes(fold, own, plan.lanes);
        if (plan.posts <= 1)
            return own;
        const padded<State> *posted = post(own);
        int at = lane_id() & (plan.post_lanes - 1);
        own = posted[at].state;
        OPGEN_NO_UNROLL
        while ((at += plan.post_lanes) < plan.posts)
            own = fold.combine(own, posted[at].state);
        return over_lanes(fold, own, plan.post_lanes);
    }

  private:
    template <class State> struct alignas(alignof(State) > 4 ? alignof(State) : 4) padded {
        State state;
    };

    static __device__ __forceinline__ barrier *barriers() {
        return reinterpret_cast<barrier *>(shared_memory());
    }

    template <class Fold, class State>
    static __device__ __forceinline__ State over_lanes(const Fold &fold, State own, int lanes) {
        if constexpr (Fold::commutes_exactly) {
            OPGEN_UNROLL
            for (int distance = 1; distance < warp_size; distance *= 2) {
                if (distance >= lanes)
                    break;
                own = fold.combine(own, from_partner(own, distance));
            }
            return own;
        } else {
            OPGEN_NO_UNROLL
            for (int distance = 1; distance < lanes; distance *= 2)
                own = fold.combine(own, from_above(own, distance));
            return from_lane(own, lane_id() & -lanes);
        }
    }

    template <class State> __device__ __forceinline__ const padded<State> *post(const State &own) {
        const u32 turn = turns++;
        auto *posted = reinterpret_cast<padded<State> *>(shared_memory() + barrier_bytes + turn % 2 * plan.room);
        if (OPGEN_ARCH < 900 || plan.blocks == 1) {
            if (lane_id() == 0)
                posted[warp_id()].state = own;
            __syncthreads();
            return posted;
        }
#if OPGEN_ARCH >= 900
        barrier &arrivals = barriers()[turn % 2];
        if (threadIdx.x == 0)
            arrivals.arrive_expecting(plan.posts * sizeof *posted);
        if (lane_id() < plan.blocks)
            arrivals.send(lane_id(), posted + rank * (blockDim.x / warp_size) + warp_id(),
                          words<State>::of(own).word);
        arrivals.await(turn / 2);
#endif
        return posted;
    }
};

} // namespace opgen::gpu
