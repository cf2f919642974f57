// Totals that every thread of a row gets, where those are part of a warp, or several warps of a
// block or of a cluster of blocks. Clusters need sm_90.
#pragma once

#include "lanes.cuh"

#include <opgen/gpu/memory/barriers.cuh>

namespace opgen::gpu {

// A block's warps publish their states in shared memory. In a cluster each block then writes
// straight into all the others', whose barriers count the bytes. The cluster's own would flush the
// caches each time.
class cluster_reduction {
    const opgen_cluster_reduction &plan;
    const int row, part, block; // among the block's rows, the row's warps here, and the cluster
    u32 turns = 0;

  public:
    __device__ __forceinline__ cluster_reduction(const opgen_cluster_reduction &plan, int row,
                                                 int part, int block)
        : plan(plan), row(row), part(part), block(block) {}

    // A block may publish once all have opened. The wait is apart, so that loads can start before
    // it.
    __device__ __forceinline__ void open() const {
        if (plan.blocks.count > 1)
            open_cluster(barriers());
    }

    __device__ __forceinline__ void await_opening() const {
        if (plan.blocks.count > 1)
            await_open_cluster();
    }

    // The whole block must call this, and the whole cluster. Unless it is `ForAll`, only the first
    // block gets the total, and the others need not wait for it.
    template <bool ForAll, class Fold, class State>
    __device__ __forceinline__ State total(const Fold &fold, State state) {
        state = plan.lanes == warp_size ? over_lanes<5>(fold, state, warp_size)
                                        : over_lanes<1>(fold, state, plan.lanes);
        if (plan.warps.count > 1)
            state = over_partials(fold, store_local(state), plan.warps);
#if OPGEN_ARCH >= 900
        if (plan.blocks.count > 1) {
            const int readers = ForAll ? plan.blocks.count : 1;
            store_remote(state, readers);
            if (ForAll || block == 0)
                state = over_partials(fold, await_partials<State>(), plan.blocks);
        }
#endif
        turns++;
        return state;
    }

  private:
    template <class State> struct alignas(alignof(State) > 4 ? alignof(State) : 4) padded {
        State state;
    };

    static __device__ __forceinline__ barrier *barriers() {
        return reinterpret_cast<barrier *>(shared_memory());
    }

    template <int Unrolled, class Fold, class State>
    static __device__ __forceinline__ State over_lanes(const Fold &fold, State state, int lanes) {
        constexpr bool agree = Fold::commutes_exactly;
        [[maybe_unused]] constexpr int unrolled = agree ? Unrolled : 1;
#pragma unroll unrolled
        for (int distance = 1; distance < lanes; distance *= 2)
            state = fold.combine(state, agree ? from_partner(state, distance)
                                              : from_above(state, distance));
        return agree ? state : from_lane(state, lane_id() & -lanes);
    }

    template <class Fold, class State>
    static __device__ __forceinline__ State over_partials(const Fold &fold,
                                                          const padded<State> *shared,
                                                          const opgen_partial_slots &slots) {
        int at = lane_id() & (slots.lanes - 1);
        State state = shared[at].state;
        OPGEN_NO_UNROLL
        while ((at += slots.lanes) < slots.count)
            state = fold.combine(state, State(shared[at].state));
        return over_lanes<1>(fold, state, slots.lanes);
    }

    template <class State>
    __device__ __forceinline__ padded<State> *capacity_in(const opgen_partial_slots &slots) const {
        return reinterpret_cast<padded<State> *>(shared_memory() + slots.start +
                                                 (2 * row + turns % 2) * slots.capacity);
    }

    template <class State>
    __device__ __forceinline__ const padded<State> *store_local(const State &state) const {
        padded<State> *shared = capacity_in<State>(plan.warps);
        if (lane_id() == 0)
            shared[part].state = state;
        __syncthreads();
        return shared;
    }

    template <class State>
    __device__ __forceinline__ void store_remote(const State &state, int readers) const {
        if (part == 0 && lane_id() < readers)
            barriers()[turns % 2].send(lane_id(), capacity_in<State>(plan.blocks) + block,
                                       words<State>::of(state).word);
    }

    template <class State> __device__ __forceinline__ const padded<State> *await_partials() const {
        barrier &arrivals = barriers()[turns % 2];
        if (threadIdx.x == 0)
            arrivals.arrive_expecting(plan.rows * plan.blocks.count * sizeof(padded<State>));
        arrivals.await(turns / 2);
        return capacity_in<State>(plan.blocks);
    }
};

} // namespace opgen::gpu
