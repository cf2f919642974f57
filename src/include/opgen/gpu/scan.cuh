// SCAN on the GPU.
#pragma once

#include "scan/dense.cuh"
#include "scan/tiled.cuh"
#include "segments/scan.cuh"

namespace opgen::gpu {

template <class Op> struct scan {
    static constexpr bool is_whole = !is_ragged<Op>,
                          is_forward = is_whole && !Op::opgen_reverse && !is_widened<Op>;

    using kernels = types<
        kernel_if<is_forward && dense_scan<Op>::fits, scan_dense<Op>>,
        kernel_if<is_forward && dense_scan<Op>::streams && is_built_for_sm_90, scan_streamed<Op>>,
        kernel_if<is_whole, scan_tiled<Op>>, kernel_if<!is_whole, scan_ragged<Op>>>;

    static constexpr void describe(opgen_traits &traits) {
        describe_fold<Op>(traits);
        traits.is_reverse = Op::opgen_reverse;
        if constexpr (!is_whole)
            traits.cut_weight = cuts_of<Op>::weight;
    }
};

} // namespace opgen::gpu
