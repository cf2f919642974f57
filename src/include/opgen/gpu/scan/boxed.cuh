// SCAN of any layout along any axis, between images in shared memory. Each thread of a team takes a
// stretch of the line: once for its total, and once more for its results.
#pragma once

#include <opgen/gpu/grid/launch.cuh>
#include <opgen/gpu/grid/tree.cuh>
#include <opgen/gpu/team/lines.cuh>
#include <opgen/kernel/fold.hpp>

namespace opgen::gpu {

template <class Op> using boxed_scan = boxed<typename fold<Op>::arrays, true>;

// Every load comes before the first store, which the compiler must take to overlap them.
template <int Depth, class Op>
__device__ __forceinline__ void scan_in_steps(const fold<Op> &clauses,
                                              typename Op::opgen_state &acc,
                                              line<typename fold<Op>::arrays> &elements) {
    OPGEN_NO_UNROLL
    for (; elements.has(Depth); elements.drop(Depth)) {
        held<typename Op::opgen_inputs, 1> loaded[Depth];
        OPGEN_UNROLL
        for (int d = 0; d < Depth; d++)
            loaded[d] = clauses.fetch(elements[d]);
        OPGEN_UNROLL
        for (int d = 0; d < Depth; d++) {
            const auto next = clauses.combine(acc, clauses.load(loaded[d], 0));
            clauses.store(Op::opgen_exclusive ? acc : next, elements[d], loaded[d]);
            acc = next;
        }
    }
}

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS, OPGEN_RESIDENT_BLOCKS)
    scan_boxed(const __grid_constant__ boxed_scan<Op> work,
               const typename Op::opgen_constants constants, const opgen_scratch scratch) {
    await_stream();
    const opgen_teams &teams = work.teams;
    const seat own(teams, teams.splits > 1 ? take_ticket(scratch.counters) : blockIdx.x);
    const fold<Op> clauses(constants);
    auto carried = clauses.identity();
    for_each_line(work, own, [&](auto elements, bool, bool ends_fold) {
        auto acc = clauses.identity();
        if (teams.team > 1 || work.per_fold > 1) {
            const auto [earlier, whole] =
                team_scan(clauses, total_of_line(clauses, elements), teams.team, own.spacing);
            if (teams.splits > 1)
                carried = state_before_split(clauses, whole, teams, own, scratch);
            acc = clauses.combine(carried, earlier);
            if (!ends_fold) // a thread's next item, if it has several, starts afresh
                carried = clauses.combine(carried, whole);
        }
        scan_in_steps<tuning::box_depth>(clauses, acc, elements);
        scan_in_steps<1>(clauses, acc, elements);
    });
}

template <class Op> opgen_status launch_boxed_scan(const opgen_plan *plan) {
    using state = typename Op::opgen_state;
    const boxed_scan<Op> work(*plan, sizeof(words<state>));
    opgen_scratch scratch = {};
    grid shape = {work.blocks(), OPGEN_THREADS, work.shared_bytes};
    if (work.teams.splits > 1) {
        shape.scratch = &scratch;
        shape.board_words =
            work.teams.groups * work.teams.items * tree<state>::words_below(work.teams.splits);
    }
    return launch<scan_boxed<Op>>(*plan, shape, work, Op::opgen_constants::bind(*plan), scratch);
}

} // namespace opgen::gpu
