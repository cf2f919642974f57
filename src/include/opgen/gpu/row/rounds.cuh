// Rows that are too long for one cluster. Each pass is then a round of two
// launches: the blocks leave their states in scratch memory, and a block for each row folds those.
#pragma once

#include <opgen/gpu/block/totals.cuh>
#include <opgen/gpu/grid/entry.cuh>
#include <opgen/kernel/row.hpp>

namespace opgen::gpu {

template <class Op>
constexpr bool has_small_arrays = traits<typename Op::opgen_arguments>::has_small_arrays;

template <class Op>
constexpr int row_width = has_small_arrays<Op> ? 1
                                               : smaller(traits<typename Op::opgen_elements>::width,
                                                         tuning::widest_row_pack);

struct row_round : opgen_row_round {
    template <class Op> __device__ __forceinline__ row_results<Op> &results_of(i64 row) const {
        return reinterpret_cast<row_results<Op> *>(results)[row];
    }
    template <class State> __device__ __forceinline__ State *states_of(i64 row, int splits) const {
        return reinterpret_cast<State *>(states) + row * splits;
    }
    template <class Op> __device__ __forceinline__ auto totals_from(i64 first) const {
        return moved(laid_out(types<typename row_groups<Op>::totals>(), totals, capacity), first);
    }
};

// Calls `fold` once, or until all the block's rows are settled. Either returns false if the round
// has ended.
template <class Op, int Pass, class Fold>
__device__ __forceinline__ bool repeat_pass([[maybe_unused]] const row_round &round,
                                            [[maybe_unused]] const row_results<Op> &known,
                                            const Fold &fold) {
    if constexpr (passes<Op>::template repeats<Pass>) {
        OPGEN_NO_UNROLL
        while (__syncthreads_or(!pass_fold<Op, Pass>::is_settled(known)) && fold())
            continue;
        return !round.states;
    } else {
        return fold();
    }
}

template <class Op, int Pass = 0>
__device__ __forceinline__ void fold_splits(const row_round &round, i64 n, int splits) {
    if constexpr (Pass < passes<Op>::count) {
        if (round.pass != Pass)
            return fold_splits<Op, Pass + 1>(round, n, splits);
        const pass_fold<Op, Pass> fold = {n};
        const auto *states = round.states_of<pass_state<Op, Pass>>(blockIdx.x, splits);
        const int each = (splits + OPGEN_THREADS - 1) / OPGEN_THREADS, first = each * threadIdx.x;
        auto acc = fold.identity();
#pragma unroll 2
        for (int split = first; split < smaller(first + each, splits); split++)
            acc = fold.combine(acc, states[split]);
        acc = block_reduce(fold, acc);
        if (threadIdx.x == 0)
            fold.finish(acc, round.results_of<Op>(blockIdx.x));
    }
}

template <class Op> struct row_splits : kernel_base<OPGEN_ROW_SPLITS> {
    row_round round;
    i64 n;
    int splits;

    __device__ __forceinline__ void run() const {
        await_stream();
        fold_splits<Op>(round, n, splits);
    }
};

} // namespace opgen::gpu
