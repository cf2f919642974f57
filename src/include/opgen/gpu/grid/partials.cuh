// A REDUCE's reduction across blocks. Each leaves its state in scratch memory, and the last to
// arrive combines them in the order of their places. Nobody waits, and the result repeats bit for
// bit.
#pragma once

#include "entry.cuh"

#include <opgen/gpu/block/totals.cuh>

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

// Gives a thread group's first thread the total of its item, over all the blocks that share it.
// Returns false in all of those but the last.
template <class Fold, class State>
__device__ __forceinline__ bool
finish_item(const Fold &clauses, State &acc, const opgen_thread_groups &thread_groups,
            const thread_coords &thread, const opgen_scratch &scratch) {
    OPGEN_NO_UNROLL
    for (bool is_final = thread_groups.splits == 1;; is_final = true) {
        acc = group_reduce(clauses, acc, thread_groups.group_size, thread.spacing);
        if (is_final)
            return true;
        const partials<State> shared(
            scratch,
            i64(thread.item_set) * thread_groups.splits * thread_groups.items + thread.item);
        if (thread.rank == 0)
            shared.put(thread.split * thread_groups.items, acc);
        if (!is_last_to_arrive(scratch.counters + thread.item_set, thread_groups.splits))
            return false;
        const int each = (thread_groups.splits + thread_groups.group_size - 1) >>
                         (__ffs(thread_groups.group_size) - 1),
                  end = smaller(thread_groups.splits, (thread.rank + 1) * each);
        acc = clauses.identity();
#pragma unroll(tuning::partials_at_once <sizeof(State)>)
        for (int split = thread.rank * each; split < end; split++)
            acc = clauses.combine(acc, shared.get(split * thread_groups.items));
    }
}

} // namespace opgen::gpu
