// Totals that every thread of a row gets, where those are part of a warp, or several warps of a
// block or of a cluster of blocks. Clusters need sm_90.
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
    const int row, place; // among the block's rows, and of this warp among all of its row's
    u32 turns = 0;

  public:
    __device__ __forceinline__ meeting(const opgen_meeting &plan, int row, int place)
        : plan(plan), row(row), place(place) {}

    // A block may post once all have opened. The wait is apart, so that loads can start before it.
    __device__ __forceinline__ void open() const {
#if OPGEN_ARCH >= 900
        if (plan.blocks == 1)
            return;
        if (threadIdx.x == 0) {
            barriers()[0].start_for_threads(1);
            barriers()[1].start_for_threads(1);
            asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
        }
        __syncwarp();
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
        own = plan.lanes == warp_size ? over_lanes<5>(fold, own, warp_size)
                                      : over_lanes<1>(fold, own, plan.lanes);
        if (plan.posts <= 1)
            return own;
        const padded<State> *posted = post(own);
        int at = lane_id() & (plan.post_lanes - 1);
        own = posted[at].state;
        OPGEN_NO_UNROLL
        while ((at += plan.post_lanes) < plan.posts)
            own = fold.combine(own, State(posted[at].state));
        return over_lanes<1>(fold, own, plan.post_lanes);
    }

  private:
    template <class State> struct alignas(alignof(State) > 4 ? alignof(State) : 4) padded {
        State state;
    };

    static __device__ __forceinline__ barrier *barriers() {
        return reinterpret_cast<barrier *>(shared_memory());
    }

    template <int Unrolled, class Fold, class State>
    static __device__ __forceinline__ State over_lanes(const Fold &fold, State own, int lanes) {
        constexpr bool agree = Fold::commutes_exactly;
#pragma unroll(agree ? Unrolled : 1)
        for (int distance = 1; distance < lanes; distance *= 2)
            own =
                fold.combine(own, agree ? from_partner(own, distance) : from_above(own, distance));
        return agree ? own : from_lane(own, lane_id() & -lanes);
    }

    template <class State> __device__ __forceinline__ const padded<State> *post(const State &own) {
        const u32 turn = turns++;
        auto *posted = reinterpret_cast<padded<State> *>(shared_memory() + barrier_bytes +
                                                         turn % 2 * plan.room) +
                       row * plan.posts;
        if (OPGEN_ARCH < 900 || plan.blocks == 1) {
            if (lane_id() == 0)
                posted[place].state = own;
            __syncthreads();
            return posted;
        }
#if OPGEN_ARCH >= 900
        barrier &arrivals = barriers()[turn % 2];
        if (threadIdx.x == 0)
            arrivals.arrive_expecting(plan.all_posts * sizeof *posted);
        if (lane_id() < plan.blocks)
            arrivals.send(lane_id(), posted + place, words<State>::of(own).word);
        arrivals.await(turn / 2);
#endif
        return posted;
    }
};

} // namespace opgen::gpu
