// REDUCE, in any order, of short rows of whole, aligned packs. A thread has so little to load that
// the general kernel's decisions would take longer than memory does.
#pragma once

#include <opgen/gpu/grid/launch.cuh>
#include <opgen/gpu/memory/rows.cuh>
#include <opgen/gpu/team/totals.cuh>
#include <opgen/kernel/fold.hpp>

namespace opgen::gpu {

template <class Op> struct row_reduction {
    using inputs = typename Op::opgen_inputs;
    using arrays = typename fold<Op>::arrays;
    static constexpr int width = traits<inputs>::width, depth = tuning::row_reduce_depth<width>;

    arrays origin;
    typename Op::opgen_constants constants;
    strides<arrays> per_row;
    i64 rows;
    int packs, log_team; // of a row

    static bool takes(const opgen_plan &plan) {
        const opgen_layout *layout = plan.layout;
        return layout && layout->kept.rank == 1 && layout->folded.rank == 1 && plan.n > 0 &&
               plan.n % width == 0 && plan.n <= warp_size * depth * width &&
               strides<inputs>::in(layout->folded.stride[0]).are_all_one() &&
               stays_aligned<width>(inputs::bind(plan), layout->kept, 0) &&
               !opgen_queue_device(plan.queue)->forced;
    }

    explicit row_reduction(const opgen_plan &plan)
        : origin(arrays::bind(plan)), constants(decltype(constants)::bind(plan)),
          per_row(strides<arrays>::in(plan.layout->kept.stride[0])), rows(plan.layout->kept.size),
          packs(int(plan.n / width)), log_team(divisor::of(divide_up(packs, depth)).shift) {}
};

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS) reduce_rows(const row_reduction<Op> work) {
    using shape = row_reduction<Op>;
    const int team = 1 << work.log_team, own = int(threadIdx.x) & (team - 1);
    const i64 row = (i64(blockIdx.x) * OPGEN_THREADS + threadIdx.x) >> work.log_team;
    const auto at = work.per_row.move(work.origin, smaller(row, work.rows - 1));
    await_stream();

    held<typename shape::inputs, shape::width> packs[shape::depth];
    OPGEN_UNROLL
    for (int d = 0; d < shape::depth; d++)
        packs[d].load(whole_site(),
                      moved(at, smaller(d * team + own, work.packs - 1) * shape::width));
    const fold<Op> clauses(work.constants);
    auto acc = pairwise<shape::depth>(clauses, [&](int d) {
        return d * team + own < work.packs ? clauses.total(packs[d]) : clauses.identity();
    });
    OPGEN_NO_UNROLL
    for (int distance = 1; distance < team; distance *= 2)
        acc = clauses.combine(acc, from_above(acc, distance));
    if (own == 0 && row < work.rows)
        clauses.store(acc, at);
}

template <class Op> opgen_status launch_row_reduction(const opgen_plan *plan) {
    const row_reduction<Op> work(*plan);
    return launch<reduce_rows<Op>>(*plan, {divide_up(work.rows, OPGEN_THREADS >> work.log_team)},
                                   work);
}

} // namespace opgen::gpu
