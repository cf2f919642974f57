// How the blocks of a REDUCE meet. Each leaves its state in scratch memory, and the last to arrive
// combines them in the order of their places. Nobody waits, and the result repeats bit for bit.
#pragma once

#include <opgen/gpu/team/totals.cuh>

namespace opgen::gpu {

template <class State> struct partials {
    words<State> *slots;

    __device__ __forceinline__ partials(const opgen_scratch &scratch, i64 first)
        : slots(static_cast<words<State> *>(scratch.partials) + first) {}

    __device__ __forceinline__ void put(int slot, const State &state) const {
        slots[slot] = words<State>::of(state);
    }

    // Past this multiprocessor's own cache, which may hold what an earlier call left.
    __device__ __forceinline__ State get(int slot) const {
        words<State> packed;
        OPGEN_UNROLL
        for (int at = 0; at < words<State>::count; at++)
            packed.word[at] = __ldcg(&slots[slot].word[at]);
        return packed.state();
    }
};

// Whether all `count` blocks have now put their states. Leaves the counter at zero after the last.
__device__ __forceinline__ bool is_last_to_arrive(u32 *counter, u32 count) {
    __syncthreads();
    bool is_last = false;
    if (threadIdx.x == 0) {
        u32 earlier;
        asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                     : "=r"(earlier)
                     : "l"(counter), "r"(count - 1)
                     : "memory");
        is_last = earlier == count - 1;
    }
    return __syncthreads_or(is_last);
}

// Returns false in all but the last block of the group, which gets every block's states in `acc`.
template <class Fold, class State, int Width>
__device__ __forceinline__ bool meet_other_blocks(const Fold &clauses, State (&acc)[Width],
                                                  int used_lanes, const opgen_reduce_shape &shape,
                                                  const seat &own, const opgen_scratch &scratch) {
    const int per_block = shape.items * used_lanes;
    const partials<State> posted(scratch,
                                 i64(own.group) * shape.splits * per_block + own.item * used_lanes);
    OPGEN_UNROLL
    for (int lane = 0; lane < Width; lane++) {
        if (own.member == 0 && lane < used_lanes)
            posted.put(own.split * per_block + lane, acc[lane]);
        acc[lane] = clauses.identity();
    }
    if (!is_last_to_arrive(scratch.counters + own.group, shape.splits))
        return false;
    const int each = (shape.splits + shape.team - 1) / shape.team,
              end = smaller(shape.splits, (own.member + 1) * each);
#pragma unroll 2
    for (int split = own.member * each; split < end; split++) {
        OPGEN_UNROLL
        for (int lane = 0; lane < Width; lane++)
            if (lane < used_lanes)
                acc[lane] = clauses.combine(acc[lane], posted.get(split * per_block + lane));
    }
    return true;
}

} // namespace opgen::gpu
