// SCATTER on the GPU.
#pragma once

#include "scatter/rows.cuh"

namespace opgen::gpu {

template <class Op> opgen_status scatter(const opgen_plan *plan) {
    using type = scatter_work<Op>;
    opgen_layout room;
    const opgen_axes &walked = opgen_layout_of(plan, &room)->kept;
    const auto origin = type::inputs::bind(*plan);
    const auto target = Op::opgen_outputs::bind(*plan);
    const opgen_scatter_shape shape =
        opgen_shape_scatter(plan, OPGEN_THREADS * type::depth * type::width, target.whole.size,
                            shared_bins<Op>::copy_bytes, shared_bins<Op>::common_bytes);
    const type work = {origin,
                       target,
                       Op::opgen_constants::bind(*plan),
                       {walked, true, !stays_aligned<type::width>(origin, walked, 1)},
                       shape.copies};
    return launch<scatter_rows<Op>>(*plan, {shape.blocks, OPGEN_THREADS, shape.shared_bytes}, work);
}

} // namespace opgen::gpu
