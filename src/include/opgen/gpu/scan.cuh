// SCAN on the GPU.
#pragma once

#include "scan/dense.cuh"
#include "scan/strided.cuh"

namespace opgen::gpu {

template <class Op> opgen_status scan(const opgen_plan *plan) {
    if constexpr (dense_scan<Op>::fits)
        if (!plan->layout)
            return launch_dense_scan<Op>(plan);
    return launch_strided_scan<Op>(plan);
}

} // namespace opgen::gpu
