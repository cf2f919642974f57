// How the blocks of a REDUCE meet. Each leaves its state in scratch memory, and the last to arrive
// combines them in the order of their places. Nobody waits, and the result repeats bit for bit.
#pragma once

#include "team.cuh"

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

} // namespace opgen::gpu
