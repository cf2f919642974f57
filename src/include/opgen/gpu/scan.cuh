// SCAN on the GPU.
#pragma once

#include "scan_dense.cuh"
#include "scan_strided.cuh"

namespace opgen::gpu {

template <class Op> opgen_status scan(const opgen_plan *plan) {
    return plan->layout ? launch_strided_scan<Op>(plan) : launch_dense_scan<Op>(plan);
}

} // namespace opgen::gpu
