// REDUCE of whole, aligned, contiguous arrays in any order: one list, or a batch of them.
#pragma once

#include <opgen/gpu/grid/batch.cuh>
#include <opgen/gpu/grid/partials.cuh>
#include <opgen/kernel/fold.hpp>

namespace opgen::gpu {

template <class Op> struct dense_reduction {
    using state = typename Op::opgen_state;
    using inputs = typename Op::opgen_inputs;

    static constexpr int width = traits<inputs>::width;
    using tuned = tuning::dense_reduce<width, width * traits<inputs>::bytes_read>;
    static constexpr int depth = tuned::depth;
    static constexpr int tile = OPGEN_THREADS * width * depth;

    inputs from;
    typename Op::opgen_outputs to;
    typename Op::opgen_constants constants;
    i64 n;

    __device__ __forceinline__ state of_thread(const fold<Op> &clauses, i64 block,
                                               i64 blocks) const {
        state acc = clauses.identity();
        const i64 tiles = n / tile, thread = block * OPGEN_THREADS + threadIdx.x;
        OPGEN_NO_UNROLL
        for (i64 at = block; at < tiles; at += blocks)
            acc = clauses.combine(acc, of_packs<depth>(clauses, at * tile + threadIdx.x * width));
        OPGEN_NO_UNROLL
        for (i64 at = tiles * tile + thread * width; at + width <= n;
             at += blocks * OPGEN_THREADS * width)
            acc = clauses.combine(acc, of_packs<1>(clauses, at));
        if (thread < n % width)
            acc = clauses.combine(
                acc, clauses.load(clauses.fetch(moved(from, n / width * width + thread)), 0));
        return acc;
    }

  private:
    template <int Depth>
    __device__ __forceinline__ state of_packs(const fold<Op> &clauses, i64 first) const {
        fragment<inputs, width> packs[Depth];
        OPGEN_UNROLL
        for (int d = 0; d < Depth; d++)
            packs[d].load(whole_policy(), moved(moved(from, first), d * OPGEN_THREADS * width));
        return pairwise<Depth>(clauses, [&](int d) { return clauses.total(packs[d]); });
    }
};

template <class Op> struct reduce_dense : kernel_base<OPGEN_REDUCE_DENSE> {
    static constexpr int min_blocks = OPGEN_RESIDENT_BLOCKS;
    static constexpr int width = dense_reduction<Op>::width, tile = dense_reduction<Op>::tile;
    static constexpr int state_bytes = sizeof(words<typename Op::opgen_state>);
    static constexpr int capacity = tuning::reduce_batch<sizeof(dense_reduction<Op>)>;

    batch<dense_reduction<Op>, capacity> all;
    opgen_scratch scratch;

    __device__ __forceinline__ void run() const {
        const int which = all.find();
        const dense_reduction<Op> &list = all.lists[which];
        const int first = int(all.first_block[which]),
                  blocks = int(all.first_block[which + 1]) - first;
        await_stream();
        const fold<Op> clauses(list.constants);
        auto acc = block_reduce(clauses, list.of_thread(clauses, blockIdx.x - first, blocks));
        if (blocks > 1) {
            const partials<decltype(acc)> shared(scratch, first);
            if (threadIdx.x == 0)
                shared.put(int(blockIdx.x) - first, acc);
            if (!is_last_to_arrive(scratch.counters + which, blocks))
                return;
            acc = clauses.identity();
#pragma unroll 4
            for (int block = int(threadIdx.x); block < blocks; block += OPGEN_THREADS)
                acc = clauses.combine(acc, shared.get(block));
            acc = block_reduce(clauses, acc);
        }
        if (threadIdx.x == 0)
            clauses.store(acc, list.to);
    }
};

} // namespace opgen::gpu
