// Rows that are too long for their blocks to meet within a launch. Each pass is then a round of two
// launches: the blocks leave their states in scratch memory, and a block for each row folds those.
#pragma once

#include <opgen/gpu/grid/launch.cuh>
#include <opgen/gpu/team/totals.cuh>
#include <opgen/kernel/row.hpp>

namespace opgen::gpu {

template <class Op>
constexpr int row_width = smaller(traits<typename Op::opgen_elements>::width,
                                  tuning::widest_row_pack);

// All zero where there are no rounds, and no `out column`.
struct row_round {
    int pass;      // the results of the earlier ones are in `results`
    char *results; // of each row
    char *states;  // of each split of each row; NULL in the round that writes the outputs
    char *totals;  // the partial rows of the `out column` arguments
    i64 room;      // for each of those, in elements

    template <class Op> __device__ __forceinline__ row_results<Op> &results_of(i64 row) const {
        return reinterpret_cast<row_results<Op> *>(results)[row];
    }
    template <class State> __device__ __forceinline__ State *states_of(i64 row, int splits) const {
        return reinterpret_cast<State *>(states) + row * splits;
    }
    template <class Op> __device__ __forceinline__ auto totals_from(i64 first) const {
        return moved(laid_out(types<typename row_groups<Op>::totals>(), totals, room), first);
    }
};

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
        acc = block_total(fold, acc);
        if (threadIdx.x == 0)
            fold.finish(acc, round.results_of<Op>(blockIdx.x));
    }
}

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS)
    row_splits(const row_round round, const i64 n, const int splits) {
    await_stream();
    fold_splits<Op>(round, n, splits);
}

} // namespace opgen::gpu
