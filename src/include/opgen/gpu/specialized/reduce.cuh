// A REDUCE's specialised kernel.
#pragma once

#include "clauses.cuh"
#include "passes.cuh"

namespace opgen::gpu {

template <class Op> struct reduce_body : clauses_body<Op> {
    using base = clauses_body<Op>;
    using results = typename Op::opgen_state;
    using no_state = nothing;
    static constexpr int passes = 1;
    static constexpr bool writes_elements = false, is_reduction = true, picks = false;
    template <class> static constexpr bool is_of_row = true;
    template <int> static constexpr bool has_fast_path = false;
    template <int> static constexpr bool repeats = false;

    template <int, class Parameter>
    static __device__ __forceinline__ tile_fold<Op> fold_of(const Parameter &given) {
        return tile_fold<Op>(given);
    }

    template <int Pass, bool, class State>
    static __device__ __forceinline__ void run(typename base::values &own, row_position,
                                               const results &known, State &loaded, bool) {
        if constexpr (Pass == 0)
            loaded = base::load(own);
        else
            base::store_result(known, own);
    }
};

template <class Op, class Tile>
struct reduce_specialized : specialized_kernel<Op, Tile, pass_walker<reduce_body<Op>, Tile>> {};

} // namespace opgen::gpu
