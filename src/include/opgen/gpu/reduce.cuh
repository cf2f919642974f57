// REDUCE on the GPU.
#pragma once

#include "reduce/columns.cuh"
#include "reduce/dense.cuh"
#include "reduce/rows.cuh"
#include "reduce/tiled.cuh"
#include "segments/reduce.cuh"

namespace opgen::gpu {

template <class Op> struct reduce {
    static constexpr bool is_whole = !is_ragged<Op>, has_any_order = is_whole && !Op::opgen_ordered;
    static constexpr bool has_packs =
        has_any_order && !traits<typename Op::opgen_inputs>::has_compounds;

    using kernels =
        types<kernel_if<has_any_order, reduce_dense<Op>>, kernel_if<has_packs, reduce_rows<Op>>,
              kernel_if<has_packs && column_tuning<Op>::suits, reduce_columns<Op>>,
              kernel_if<is_whole, reduce_tiled<Op>>, kernel_if<!is_whole, reduce_ragged<Op>>>;

    static constexpr void describe(opgen_traits &traits) {
        describe_fold<Op>(traits);
        if constexpr (!is_whole)
            traits.cut_weight = cuts_of<Op>::weight;
    }
};

} // namespace opgen::gpu
