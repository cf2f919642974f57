// REDUCE on the GPU.
#pragma once

#include "reduce/boxed.cuh"
#include "reduce/columns.cuh"
#include "reduce/dense.cuh"
#include "reduce/rows.cuh"
#include "segments/reduce.cuh"

namespace opgen::gpu {

template <class Op> opgen_status reduce_a_layout(const opgen_plan *plan) {
    using rows = row_reduction<Op>;
    using state = typename rows::state;
    opgen_layout room;
    const opgen_layout &layout = *opgen_layout_of(plan, &room);
    const opgen_row_shape shape =
        opgen_shape_rows(plan, &layout, rows::width, rows::depth, sizeof(words<state>));
    opgen_scratch scratch = {};
    if (shape.teams.team)
        return launch<reduce_rows<Op>>(*plan, grid_of<state>(shape.teams, scratch),
                                       rows(*plan, layout, shape), scratch);
    using columns = column_reduction<Op>;
    if constexpr (columns::tuned::suits) {
        using states = typename columns::state;
        const opgen_column_shape down = opgen_shape_columns(plan, &layout, columns::width,
                                                            columns::depth, sizeof(words<states>));
        if (down.teams.team)
            return launch<reduce_columns<Op>>(*plan, grid_of<states>(down.teams, scratch),
                                              columns(*plan, layout, down), scratch);
    }
    return launch_boxed_reduction<Op>(plan);
}

template <class Op> opgen_status reduce_in_any_order(const opgen_plan *plans) {
    const i64 most = most_blocks<Op>(plans);
    reductions<Op> all;
    opgen_status status = OPGEN_OK;
    for (const opgen_plan *plan = plans; plan < plans + plans->count && status == OPGEN_OK;
         plan++) {
        const auto list = dense_reduction<Op>::of(*plan);
        if (plan->layout || !is_aligned<dense_reduction<Op>::width>(list.from)) {
            if constexpr (traits<typename Op::opgen_inputs>::has_compounds)
                status = launch_boxed_reduction<Op>(plan);
            else
                status = reduce_a_layout<Op>(plan);
            continue;
        }
        all.add(list, list.blocks(most));
        if (all.count == all.capacity) {
            status = launch_dense_reductions<Op>(*plan, all);
            all.count = 0;
        }
    }
    return status == OPGEN_OK ? launch_dense_reductions<Op>(*plans, all) : status;
}

template <class Op> opgen_status reduce(const opgen_plan *plans) {
    if constexpr (is_ragged<Op>) {
        return launch_ragged_reduction<Op>(plans);
    } else if constexpr (Op::opgen_ordered) {
        opgen_status status = OPGEN_OK;
        for (int at = 0; at < plans->count && status == OPGEN_OK; at++)
            status = launch_boxed_reduction<Op>(&plans[at]);
        return status;
    } else {
        return reduce_in_any_order<Op>(plans);
    }
}

} // namespace opgen::gpu
