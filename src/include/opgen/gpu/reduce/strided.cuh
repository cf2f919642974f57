// REDUCE of any layout over any axes. Packs run along the reduced axes or across them, whichever
// way memory does; opgen_shape_reduce() deals the results out to teams of threads.
#pragma once

#include <opgen/gpu/grid/launch.cuh>
#include <opgen/gpu/grid/partials.cuh>
#include <opgen/gpu/memory/rows.cuh>
#include <opgen/kernel/fold.hpp>

namespace opgen::gpu {

template <class Op> struct strided_reduction {
    using state = typename Op::opgen_state;
    using inputs = typename Op::opgen_inputs;
    using outputs = typename Op::opgen_outputs;
    using arrays = typename fold<Op>::arrays;

    static constexpr int width =
        smaller(traits<inputs>::width, tuning::strided_reduce_width<sizeof(state)>);
    static constexpr int depth = tuning::strided_reduce_depth<traits<inputs>::bytes_read * width>;
    using lanes = state[width];

    opgen_reduce_shape shape;
    arrays origin;
    typename Op::opgen_constants constants;
    rows<arrays, width> kept;
    rows<inputs, width> folded;
    strides<inputs> of_lanes;

    strided_reduction(const opgen_plan &plan, const opgen_layout &layout)
        : shape(opgen_shape_reduce(&plan, &layout, width, sizeof(words<state>))),
          origin(arrays::bind(plan)), constants(decltype(constants)::bind(plan)),
          kept(layout.kept, shape.across, false),
          folded(layout.folded, !shape.across,
                 !stays_aligned<width>(part_of<inputs>::in(origin), layout.folded, 1) ||
                     !stays_aligned<width>(part_of<inputs>::in(origin), layout.kept, 0)),
          of_lanes(strides<inputs>::in((shape.across ? layout.kept : layout.folded).stride[0])) {}

    // Folds `depth` packs that are `step` apart, then as many from `jump` further on, up to `end`.
    __device__ __forceinline__ void accumulate(const fold<Op> &clauses, lanes &acc,
                                               const place<arrays> &item, i64 first, int step,
                                               i64 jump, i64 end) const {
        const inputs from = part_of<inputs>::in(item.at);
        const bool is_whole = item.lanes == (1U << kept.width) - 1;
        OPGEN_NO_UNROLL
        for (; first < end; first += jump) {
            held<inputs, width> packs[depth];
            if (is_whole && folded.load_all(packs, of_lanes, from, first, step, end)) {
                OPGEN_UNROLL
                for (int lane = 0; lane < width; lane++)
                    add_packs(clauses, acc, packs, lane);
                continue;
            }
            OPGEN_NO_UNROLL
            for (int d = 0; d < depth && first + d * step < end; d++)
                add_one_pack(clauses, acc, item, folded.find(from, first + d * step));
        }
    }

  private:
    // Along the reduced axes, lanes may be kept apart until the end only if order is free.
    __device__ __forceinline__ bool has_one_accumulator() const {
        return Op::opgen_ordered && !shape.across;
    }

    __device__ __forceinline__ void add_packs(const fold<Op> &clauses, lanes &acc,
                                              const held<inputs, width> (&packs)[depth],
                                              int lane) const {
        if (!has_one_accumulator())
            acc[lane] = clauses.combine(acc[lane], pairwise<depth>(clauses, [&](int d) {
                                            return clauses.load(packs[d], lane);
                                        }));
        else if (lane == 0)
            acc[0] = clauses.combine(
                acc[0], pairwise<depth>(clauses, [&](int d) { return clauses.total(packs[d]); }));
    }

    __device__ __forceinline__ void add_one_pack(const fold<Op> &clauses, lanes &acc,
                                                 const place<arrays> &item,
                                                 const place<inputs> &where) const {
        const row_site<inputs> site = {of_lanes, shape.across ? item.lanes : where.lanes,
                                       shape.across ? item.is_interior : where.is_interior};
        held<inputs, width> loaded;
        loaded.load(site, where.at);
        OPGEN_UNROLL
        for (int lane = 0; lane < width; lane++) {
            if (site.has(lane) && has_one_accumulator())
                acc[0] = clauses.combine(acc[0], clauses.load(loaded, lane));
            else if (site.has(lane))
                acc[lane] = clauses.combine(acc[lane], clauses.load(loaded, lane));
        }
    }
};

template <class Op>
__device__ __forceinline__ void
accumulate_own(const strided_reduction<Op> &work, const fold<Op> &clauses,
               typename strided_reduction<Op>::lanes &acc, const seat &own,
               const place<typename fold<Op>::arrays> &item) {
    constexpr int depth = strided_reduction<Op>::depth;
    const int team = work.shape.team, workers = work.shape.splits * team;
    const i64 packs = work.folded.packs;
    if constexpr (Op::opgen_ordered) { // a stretch for each thread
        const i64 each = divide_up(packs, workers), first = (own.split * team + own.member) * each;
        work.accumulate(clauses, acc, item, first, 1, depth, smaller(packs, first + each));
    } else {
        work.accumulate(clauses, acc, item, own.split * team * depth + own.member, team,
                        workers * depth, packs);
    }
    if (!work.shape.across)
        acc[0] =
            pairwise<strided_reduction<Op>::width>(clauses, [&](int lane) { return acc[lane]; });
}

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS, OPGEN_RESIDENT_BLOCKS)
    reduce_strided(const __grid_constant__ strided_reduction<Op> work,
                   const opgen_scratch scratch) {
    constexpr int width = strided_reduction<Op>::width;
    const opgen_reduce_shape &shape = work.shape;
    const seat own(shape);
    const i64 index = i64(own.group) * shape.items + own.item;
    const bool has_item = index < work.kept.packs;
    const auto item = work.kept.find(work.origin, has_item ? index : 0);
    await_stream();

    const fold<Op> clauses(work.constants);
    typename Op::opgen_state acc[width];
    OPGEN_UNROLL
    for (int lane = 0; lane < width; lane++)
        acc[lane] = clauses.identity();
    if (has_item)
        accumulate_own(work, clauses, acc, own, item);

    OPGEN_NO_UNROLL
    for (bool is_final = shape.splits == 1;; is_final = true) {
        OPGEN_UNROLL
        for (int lane = 0; lane < width; lane++)
            if (lane < work.kept.width)
                acc[lane] =
                    team_total(clauses, acc[lane], shape.team, shape.across ? shape.items : 1);
        if (is_final)
            break;
        if (!meet_other_blocks(clauses, acc, work.kept.width, shape, own, scratch))
            return;
    }
    OPGEN_UNROLL
    for (int lane = 0; lane < width; lane++)
        if (has_item && own.member == 0 && item.lanes >> lane & 1)
            clauses.store(acc[lane], work.kept.stride().move(item.at, lane));
}

template <class Op> opgen_status launch_strided_reduction(const opgen_plan *plan) {
    opgen_layout room;
    const strided_reduction<Op> work(*plan, *opgen_layout_of(plan, &room));
    opgen_scratch scratch = {};
    grid shape = {work.shape.groups * work.shape.splits};
    shape.scratch = work.shape.splits > 1 ? &scratch : nullptr;
    shape.partial_bytes =
        shape.blocks * work.shape.items * work.kept.width * sizeof(words<typename Op::opgen_state>);
    return launch<reduce_strided<Op>>(*plan, shape, work, scratch);
}

} // namespace opgen::gpu
