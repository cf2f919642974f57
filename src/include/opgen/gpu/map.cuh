// MAP on the GPU.
#pragma once

#include "map_dense.cuh"
#include "map_strided.cuh"

namespace opgen::gpu {

template <class Op> opgen_status map(const opgen_plan *plan) {
    if (plan->count > 1)
        return launch_map_batch<Op>(plan);
    // The kernel for rows can shift loads into alignment.
    const bool is_dense = !plan->layout && is_aligned<dense_map<Op>::width>(Op::opgen_arguments::bind(*plan));
    return is_dense ? launch_dense_map<Op>(plan) : launch_strided_map<Op>(plan);
}

} // namespace opgen::gpu
