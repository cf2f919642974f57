// REDUCE, in any order, down long columns. Neighbouring threads have neighbouring results, and load
// a word or so each. Those make whole sectors, however the rows are aligned.
#pragma once

#include <opgen/gpu/grid/partials.cuh>
#include <opgen/gpu/memory/sites.cuh>
#include <opgen/kernel/fold.hpp>

namespace opgen::gpu {

// So many folds, with the clauses of one.
template <class Op, int Width> struct abreast {
    struct state {
        typename Op::opgen_state lanes[Width];
    };

    fold<Op> one;

    __device__ __forceinline__ state identity() const {
        return each([&](int) { return one.identity(); });
    }
    __device__ __forceinline__ state combine(const state &a, const state &b) const {
        return each([&](int lane) { return one.combine(a.lanes[lane], b.lanes[lane]); });
    }
    __device__ __forceinline__ state
    load(const held<typename Op::opgen_inputs, Width> &from) const {
        return each([&](int lane) { return one.load(from, lane); });
    }

  private:
    template <class Make> static __device__ __forceinline__ state each(Make make) {
        state all;
        OPGEN_UNROLL
        for (int lane = 0; lane < Width; lane++)
            all.lanes[lane] = make(lane);
        return all;
    }
};

template <class Op> struct column_reduction {
    using inputs = typename Op::opgen_inputs;
    using arrays = typename fold<Op>::arrays;
    using tuned = tuning::column_reduce<traits<inputs>::widest, traits<inputs>::bytes_read,
                                        sizeof(typename Op::opgen_state)>;
    static constexpr int width = tuned::width, depth = tuned::depth;
    using folds = abreast<Op, width>;
    using state = typename folds::state;

    opgen_teams teams;
    arrays origin;
    typename Op::opgen_constants constants;
    i64 results, length;
    strides<inputs> down;
    axes<arrays> kept;

    column_reduction(const opgen_plan &plan, const opgen_layout &layout, const opgen_teams &teams)
        : teams(teams), origin(arrays::bind(plan)), constants(decltype(constants)::bind(plan)),
          results(layout.kept.size), length(plan.n),
          down(strides<inputs>::in(layout.folded.stride[0])), kept(layout.kept) {}

    // Of every `step`-th row, from the `first`.
    __device__ __forceinline__ state of_thread(const folds &clauses, const inputs &top, int first,
                                               int step) const {
        const strides<inputs> hop = strides<inputs>{}.plus(down, step);
        inputs at = down.move(top, first);
        state acc = clauses.identity();
        i64 left = length - first;
        OPGEN_NO_UNROLL
        for (; left > (depth - 1) * step; left -= depth * step)
            acc = clauses.combine(acc, take<depth>(clauses, at, hop));
#pragma unroll(tuned::tail_depth)
        for (int rest = int(left); rest > 0; rest -= step)
            acc = clauses.combine(acc, take<1>(clauses, at, hop));
        return acc;
    }

  private:
    template <int Count>
    static __device__ __forceinline__ state take(const folds &clauses, inputs &at,
                                                 const strides<inputs> &hop) {
        const strides<inputs> none = {}; // a pack's lanes have the same `i`
        held<inputs, width> loaded[Count];
        OPGEN_UNROLL
        for (int d = 0; d < Count; d++, at = hop.move(at, 1))
            loaded[d].load(whole_row_site<inputs>{{}, none}, at);
        return pairwise<Count>(clauses, [&](int d) { return clauses.load(loaded[d]); });
    }
};

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS, OPGEN_RESIDENT_BLOCKS)
    reduce_columns(const __grid_constant__ column_reduction<Op> work, const opgen_scratch scratch) {
    constexpr int width = column_reduction<Op>::width;
    const opgen_teams &teams = work.teams;
    const seat own(teams, blockIdx.x);
    const i64 result = (i64(own.group) * teams.items + own.item) * width;
    const auto at = work.kept.locate(work.origin, smaller(result, work.results - width));
    await_stream();

    const abreast<Op, width> clauses = {fold<Op>(work.constants)};
    auto acc = work.of_thread(clauses, part_of<typename Op::opgen_inputs>::in(at),
                              own.split * teams.team + own.member, teams.splits * teams.team);
    if (!finish_item(clauses, acc, teams, own, scratch) || result >= work.results || own.member > 0)
        return;
    OPGEN_UNROLL
    for (int lane = 0; lane < width; lane++)
        clauses.one.store(acc.lanes[lane], work.kept.axis[0].stride.move(at, lane));
}

} // namespace opgen::gpu
