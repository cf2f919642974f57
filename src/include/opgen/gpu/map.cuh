// MAP on the GPU.
#pragma once

#include "map/boxed.cuh"
#include "map/dense.cuh"
#include "map/flat.cuh"
#include "map/regular.cuh"

namespace opgen::gpu {

template <class Op> opgen_status map_a_layout(const opgen_plan *plan) {
    opgen_layout room;
    const opgen_layout &layout = *opgen_layout_of(plan, &room);
    const regular_map<Op> regular(*plan, layout);
    if (!regular.applies || layout.kept.rank > OPGEN_MOST_REGULAR_AXES)
        if (const flat_map<Op> flat(*plan, layout);
            flat.shape.blocks && (!regular.applies || flat.shape.is_steady))
            return launch<map_flat<Op>>(*plan, {flat.shape.blocks, OPGEN_FLAT_THREADS}, flat);
    if (regular.applies)
        return launch<map_regular<Op>>(*plan, regular.shape(), regular);
    return launch_boxed_map<Op>(plan);
}

template <class Op> opgen_status map(const opgen_plan *plan) {
    if (plan->count > 1)
        return launch_map_batch<Op>(plan);
    const auto origin = Op::opgen_arguments::bind(*plan);
    if (!plan->layout && is_aligned<dense_map<Op>::width>(origin))
        return launch_dense_map<Op>(plan);
    if constexpr (traits<typename Op::opgen_arguments>::has_compounds)
        return launch_boxed_map<Op>(plan);
    else
        return map_a_layout<Op>(plan);
}

} // namespace opgen::gpu
