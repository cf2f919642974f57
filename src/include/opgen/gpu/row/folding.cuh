// The passes over a stretch. A thread folds the same positions wherever the row lies in memory.
#pragma once

#include "extremes.cuh"

#include <opgen/gpu/block/cluster.cuh>

namespace opgen::gpu {

template <class Op, int Pass> struct stretch_fold {
    static constexpr int width = row_width<Op>;
    const stretch<Op> &part;
    const pass_fold<Op, Pass> clauses;

    __device__ __forceinline__ pass_state<Op, Pass> of_this_thread() const {
        if constexpr (array_extreme<Op, Pass>::is_the_pass)
            return {{array_extreme<Op, Pass>::of(part)}};
        else
            return in_order();
    }

  private:
    __device__ __forceinline__ pass_state<Op, Pass> in_order() const {
        const int first = part.rank * width, end = part.count & -width,
                  step = part.group_size() * width;
        auto acc = clauses.identity();
        u32 missed = 0;
        if (first < end && part.work.shape.folds_whole_packs)
            add_packs<true>(acc, missed, first, end);
        else if (first < end)
            add_packs<false>(acc, missed, first, end);
        OPGEN_NO_UNROLL
        for (; missed; missed &= missed - 1)
            acc = clauses.combine(acc, of_missed_pack(first + (__ffs(missed) - 1) * step));
        OPGEN_NO_UNROLL
        for (int e = end + part.rank; width > 1 && e < part.count; e += part.group_size())
            acc = clauses.combine(acc, of_one<1>(e));
        return acc;
    }

    template <int Width, bool IsWhole> __device__ __forceinline__ auto load(int e) const {
        if constexpr (IsWhole)
            return part.template load<Width>(e, whole_policy(), contiguous_policy());
        else
            return part.template load<Width>(e, part.shifted_by(0),
                                             part.template any_policy<Width>(e));
    }

    template <int Width> __device__ __forceinline__ pass_state<Op, Pass> of_one(int e) const {
        auto values = load<Width, false>(e);
        return part.template run<Pass>(values, e);
    }

    // What the fast path has missed is rare, and a whole pack of it would take too many registers.
    __device__ __forceinline__ pass_state<Op, Pass> of_missed_pack(int first) const {
        if constexpr (Pass < first_fast_pass<Op>) {
            return of_one<width>(first);
        } else {
            auto acc = clauses.identity();
            OPGEN_NO_UNROLL
            for (int e = first; e < first + width; e++)
                acc = clauses.combine(acc, of_one<1>(e));
            return acc;
        }
    }

    // The few that must be run again are left out, and get a bit in `missed`.
    template <bool IsWhole>
    __device__ __forceinline__ void add_packs(pass_state<Op, Pass> &acc, u32 &missed, int first,
                                              int end) const {
        auto values = load<width, IsWhole>(first);
        u32 bit = 1;
        OPGEN_NO_UNROLL
        for (int e = first; e < end; bit *= 2) {
            bool has_missed = false;
            const auto of_pack = part.template try_to_run<Pass>(values, e, has_missed);
            if ((e += part.group_size() * width) < end)
                values = load<width, IsWhole>(e);
            missed |= has_missed ? bit : 0;
            acc = has_missed ? acc : clauses.combine(acc, of_pack);
        }
    }
};

// Each of these leaves its results in `part.known`, and returns false if the round has ended.

template <int Pass, class Op>
__device__ __forceinline__ bool make_pass(stretch<Op> &part, cluster_reduction &reducer) {
    const opgen_row_work &shape = part.work.shape;
    const stretch_fold<Op, Pass> fold = {part, {shape.n}};
    constexpr bool for_all = Pass + 1 < passes<Op>::count || stretch<Op>::writes_elements ||
                             passes<Op>::template repeats<Pass>;
    const auto acc = reducer.total<for_all>(fold.clauses, fold.of_this_thread());
    if (part.round.states) {
        if (part.rank == 0 && part.part == 0 && part.count > 0)
            part.round.template states_of<pass_state<Op, Pass>>(
                part.row, shape.thread_groups.splits)[part.split] = acc;
        return false;
    }
    fold.clauses.finish(acc, part.known);
    return true;
}

template <int Pass = 0, class Op>
__device__ __forceinline__ bool make_passes([[maybe_unused]] stretch<Op> &part,
                                            [[maybe_unused]] cluster_reduction &reducer) {
    if constexpr (Pass == passes<Op>::count)
        return true;
    else
        return (Pass < part.round.pass ||
                repeat_pass<Op, Pass>(part.round, part.known,
                                      [&] { return make_pass<Pass>(part, reducer); })) &&
               make_passes<Pass + 1>(part, reducer);
}

} // namespace opgen::gpu
