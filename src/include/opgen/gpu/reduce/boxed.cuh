// REDUCE of any layout over any axes, from images in shared memory.
#pragma once

#include <opgen/gpu/grid/partials.cuh>
#include <opgen/gpu/team/lines.cuh>
#include <opgen/kernel/fold.hpp>

namespace opgen::gpu {

template <class Op> using boxed_reduction = boxed<typename fold<Op>::arrays, false>;

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS, OPGEN_RESIDENT_BLOCKS)
    reduce_boxed(const __grid_constant__ boxed_reduction<Op> work,
                 const typename Op::opgen_constants constants, const opgen_scratch scratch) {
    await_stream();
    const seat own(work.teams, blockIdx.x);
    const fold<Op> clauses(constants);
    auto acc = clauses.identity();
    const bool is_alone = work.teams.team == 1 && work.per_fold == 1;
    const auto reduce_line = [&](const auto &elements, bool exists, bool ends_fold) {
        auto total = total_of_line(clauses, elements, work.has_packs);
        if (!is_alone) {
            if constexpr (Op::opgen_ordered) { // one box's parts come before the next one's
                total = team_total(clauses, total, work.teams.team, own.spacing);
                total = own.member == 0 ? total : clauses.identity();
            }
            if (work.per_fold > 1)
                total = acc = clauses.combine(acc, total);
            if (!ends_fold || !finish_item(clauses, total, work.teams, own, scratch))
                return;
        }
        if (exists && own.member == 0)
            clauses.store(total, elements.at);
    };
    for_each_line(work, clauses, own, reduce_line, [&](bundle<Op> lines, const auto &first) {
        lines.for_each_element(first, [&](auto &total, const auto &, const auto &element) {
            total = clauses.combine(total, clauses.load(element, 0));
        });
        OPGEN_UNROLL
        for (int k = 0; k < lines.count; k++)
            clauses.store(lines.acc[k], lines.at[k]);
    });
}

template <class Op> opgen_status launch_boxed_reduction(const opgen_plan *plan) {
    using state = typename Op::opgen_state;
    const boxed_reduction<Op> work(*plan, sizeof(words<state>));
    opgen_scratch scratch = {};
    grid shape = grid_of<state>(work.teams, scratch);
    shape.shared_bytes = work.shared_bytes;
    return launch<reduce_boxed<Op>>(*plan, shape, work, Op::opgen_constants::bind(*plan), scratch);
}

} // namespace opgen::gpu
