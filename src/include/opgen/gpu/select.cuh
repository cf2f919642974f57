// SELECT on the GPU.
#pragma once

#include "select/general.cuh"
#include "select/streaming.cuh"

namespace opgen::gpu {

template <class Op> opgen_status select(const opgen_plan *plan) {
    if constexpr (streamed_select<Op>::fits && has_code_for(90))
        if (const int stages = plan->n <= UINT32_MAX ? stages_for<streamed_select<Op>>(*plan) : 0)
            return launch_ring<streamed_select<Op>>(plan, stages);
    return launch_general_select<Op>(plan);
}

} // namespace opgen::gpu
