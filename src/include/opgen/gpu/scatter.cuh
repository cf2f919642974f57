// SCATTER on the GPU.
#pragma once

#include "scatter/rows.cuh"
#include "scatter/updates.cuh"

namespace opgen::gpu {

template <class Op> opgen_status scatter(const opgen_plan *plan) {
    if constexpr (has_updates<Op>)
        return launch_updates<Op>(plan, Op::opgen_outputs::bind(*plan));
    else
        return launch_scatter_rows<Op>(plan);
}

} // namespace opgen::gpu
