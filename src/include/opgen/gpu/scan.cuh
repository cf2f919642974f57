// SCAN on the GPU.
#pragma once

#include "grid/ring.cuh"
#include "scan/boxed.cuh"
#include "scan/dense.cuh"
#include "segments/scan.cuh"

namespace opgen::gpu {

template <class Op> opgen_status scan_forwards(const opgen_plan *plan) {
    if constexpr (dense_scan<Op>::streams && has_code_for(90))
        if (const int stages = stages_for<dense_scan<Op>>(*plan))
            return launch_ring<dense_scan<Op>>(plan, stages);
    if constexpr (dense_scan<Op>::fits)
        if (!plan->layout && dense_scan<Op>::of(*plan).suits())
            return launch_dense_scan<Op>(plan);
    return launch_boxed_scan<Op>(plan);
}

template <class Op> opgen_status scan(const opgen_plan *plan) {
    if constexpr (is_ragged<Op>)
        return Op::opgen_reverse ? opgen_run_reversed(plan, launch_ragged_scan<Op>)
                                 : launch_ragged_scan<Op>(plan);
    else if constexpr (Op::opgen_reverse)
        return opgen_run_reversed(plan, launch_boxed_scan<Op>);
    else
        return scan_forwards<Op>(plan);
}

} // namespace opgen::gpu
