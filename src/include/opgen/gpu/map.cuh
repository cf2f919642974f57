// MAP on the GPU.
#pragma once

#include "map/dense.cuh"
#include "map/regular.cuh"
#include "map/strided.cuh"

namespace opgen::gpu {

template <class Op> opgen_status map(const opgen_plan *plan) {
    if (plan->count > 1)
        return launch_map_batch<Op>(plan);
    const auto origin = Op::opgen_arguments::bind(*plan);
    if (!plan->layout && is_aligned<dense_map<Op>::width>(origin))
        return launch_dense_map<Op>(plan);
    opgen_layout room;
    const opgen_layout &layout = *opgen_layout_of(plan, &room);
    const regular_map<Op> regular(*plan, layout);
    return regular.applies ? launch<map_regular<Op>>(*plan, regular.shape(), regular)
                           : launch_strided_map<Op>(*plan, layout);
}

} // namespace opgen::gpu
