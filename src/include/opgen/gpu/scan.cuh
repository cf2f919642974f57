// SCAN on the GPU.
#pragma once

#include "scan/boxed.cuh"
#include "scan/dense.cuh"

namespace opgen::gpu {

template <class Op> opgen_status scan(const opgen_plan *plan) {
    if constexpr (dense_scan<Op>::fits)
        if (!plan->layout)
            return launch_dense_scan<Op>(plan);
    return launch_boxed_scan<Op>(plan);
}

} // namespace opgen::gpu
