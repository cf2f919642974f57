// ROW on the GPU.
#pragma once

#include "row/general.cuh"
#include "row/resident.cuh"
#include "row/short.cuh"
#include "row/staged.cuh"
#include "row/sums.cuh"

#include <opgen/kernel/scratch.hpp>

namespace opgen::gpu {

template <class Op> opgen_row_needs needs_of(int largest_cluster) {
    using groups = row_groups<Op>;
    return {staged_rows<Op>::width,
            general_rows<Op>::width,
            traits<typename groups::elements>::bytes_read,
            traits<typename groups::totals>::bytes_read,
            passes<Op>::state_bytes,
            passes<Op>::result_bytes,
            passes<Op>::count,
            short_length<Op>,
            largest_cluster,
            share_steps<Op>,
            traits<typename groups::columns>::bytes_read,
            first_hasty_pass<Op> <= groups::last_pass};
}

template <class Op>
OPGEN_OUT_OF_LINE opgen_status launch_pieces(const opgen_plan &plan, const opgen_row_work &work,
                                             const row_round &round) {
    grid shape = {work.slots * work.teams.splits, work.threads, work.shared_bytes};
    shape.cluster = work.cluster > 1 ? work.cluster : 0;
    if constexpr (short_length<Op> != 0)
        if (work.kernel == OPGEN_ROW_SHORT)
            return launch<row_short<Op>>(plan, shape, short_rows<Op>(plan, work));
    if constexpr (share_steps<Op> != 0)
        if (work.kernel == OPGEN_ROW_RESIDENT)
            return launch<row_resident<Op>>(plan, shape, staged_rows<Op>(plan, work), round);
    return work.kernel == OPGEN_ROW_STAGED
               ? launch<row_staged<Op>>(plan, shape, staged_rows<Op>(plan, work), round)
               : launch<row_general<Op>>(plan, shape, general_rows<Op>(plan, work), round);
}

template <class Op>
opgen_status launch_rounds(const opgen_plan &plan, const opgen_row_work &work, row_round round) {
    opgen_status status = OPGEN_OK;
    if constexpr (passes<Op>::count > 0)
        for (; work.has_rounds && work.rows > 0 && round.pass < passes<Op>::count; round.pass++)
            if ((status = launch_pieces<Op>(plan, work, round)) != OPGEN_OK ||
                (status = launch<row_splits<Op>>(plan, {work.rows}, round, work.n,
                                                 work.teams.splits)) != OPGEN_OK)
                return status;
    round.states = nullptr;
    if (work.rows > 0)
        status = launch_pieces<Op>(plan, work, round);
    if constexpr (row_groups<Op>::has_sums)
        if (const column_sums<Op> sums(plan, work); status == OPGEN_OK)
            return launch<row_sums<Op>>(plan, {sums.teams.groups}, sums, round);
    return status;
}

template <class Op> opgen_status plan_and_launch(const opgen_plan &plan, int largest_cluster) {
    const opgen_row_needs needs = needs_of<Op>(largest_cluster);
    const opgen_row_work work = opgen_shape_row_work(&plan, &needs);
    const i64 room = divide_up(work.sum_rows * work.n, 8) * 8, rows = work.has_rounds * work.rows;
    const i64 results = room * needs.sum, states = results + rows * needs.results;
    const opgen_status status =
        with_scratch(plan, states + rows * work.teams.splits * needs.state, [&](char *memory) {
            return launch_rounds<Op>(plan, work,
                                     {0, memory + results, memory + states, memory, room});
        });
    // A smaller GPU, or a part of one, may have no room for the cluster. Nothing has run then.
    const bool may_fit_with_less = status == OPGEN_ERROR_UNSUPPORTED && work.cluster > 1;
    return may_fit_with_less ? plan_and_launch<Op>(plan, work.cluster / 2) : status;
}

template <class Op> opgen_status row(const opgen_plan *plan) {
    const bool has_clusters = runs_code_for(90, *opgen_queue_device(plan->queue));
    return plan_and_launch<Op>(*plan, has_clusters ? OPGEN_LARGEST_CLUSTER : 1);
}

} // namespace opgen::gpu
