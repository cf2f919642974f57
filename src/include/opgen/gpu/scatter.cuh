// SCATTER on the GPU.
#pragma once

#include "scatter/rows.cuh"
#include "scatter/sweep.cuh"
#include "scatter/updates.cuh"

namespace opgen::gpu {

template <class Op, class = typename Op::opgen_outputs> struct scatter_bins;

template <class Op, class... Target> struct scatter_bins<Op, group<Target...>> {
    static constexpr void describe(opgen_bin_bytes *next) {
        ((*next++ = shared_bins<
              std::conditional_t<has_updates<Op>, one_target<Op, Target>, Op>>::bytes()),
         ...);
    }
};

template <class Op> struct scatter {
    using kernels =
        types<std::conditional_t<has_updates<Op>, scatter_updates<Op>, scatter_rows<Op>>,
              kernel_if<accumulators<Op>::widened != 0, scatter_sweep<Op>>>;

    static constexpr void describe(opgen_traits &traits) {
        describe_fold<Op>(traits);
        traits.widened = accumulators<Op>::widened;
        scatter_bins<Op>::describe(traits.bins);
    }
};

} // namespace opgen::gpu
