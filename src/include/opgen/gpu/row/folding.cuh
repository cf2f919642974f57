// The passes over a stretch. A thread folds the same positions wherever the row lies in memory.
#pragma once

#include "halves.cuh"
#include "stretch.cuh"

#include <opgen/gpu/team/cluster.cuh>

namespace opgen::gpu {

template <class Op, int Pass> struct stretch_fold {
    static constexpr int width = row_width<Op>;
    const stretch<Op> &own;
    const pass_fold<Op, Pass> clauses;

    __device__ __forceinline__ pass_state<Op, Pass> of_this_thread() const {
        const int first = own.member * width, packed = own.count & -width,
                  step = own.team() * width;
        pass_state<Op, Pass> acc;
        if constexpr (is_extreme_of_halves<Op, Pass>)
            acc = {{extreme_of_halves<Op, Pass, width>(own.tile, first, packed, step)}};
        else
            acc = first < packed ? of_packs(first, packed, step) : clauses.identity();
        OPGEN_NO_UNROLL
        for (int e = packed + own.member; width > 1 && e < own.count; e += own.team())
            acc = clauses.combine(acc, of_one<1>(e));
        return acc;
    }

  private:
    template <int Width> __device__ __forceinline__ auto load(int e) const {
        return own.template load<Width>(e, whole_site(), own.template any_site<Width>(e));
    }

    template <int Width> __device__ __forceinline__ pass_state<Op, Pass> of_one(int e) const {
        auto values = load<Width>(e);
        return own.template run<Pass>(values, e);
    }

    // They are folded as if `i == k` never held. The few where it might are folded again, last.
    __device__ __forceinline__ pass_state<Op, Pass> of_packs(int first, int end, int step) const {
        auto acc = clauses.identity();
        auto values = load<width>(first);
        u32 missed = 0, bit = 1;
        OPGEN_NO_UNROLL
        for (int e = first; e < end; bit *= 2) {
            bool has_missed = false;
            const auto of_pack = own.template run<Pass>(values, e, &has_missed);
            if ((e += step) < end)
                values = load<width>(e);
            missed |= has_missed ? bit : 0;
            acc = has_missed ? acc : clauses.combine(acc, of_pack);
        }
        OPGEN_NO_UNROLL
        for (; missed; missed &= missed - 1)
            acc = clauses.combine(acc, of_one<width>(first + (__ffs(missed) - 1) * step));
        return acc;
    }
};

// Leaves the results in `own.known`. Returns false if the round has ended.
template <int Pass = 0, class Op>
__device__ __forceinline__ bool make_passes([[maybe_unused]] stretch<Op> &own,
                                            [[maybe_unused]] meeting &others) {
    if constexpr (Pass == passes<Op>::count) {
        return true;
    } else {
        const opgen_row_work &shape = own.work.shape;
        if (Pass >= own.round.pass) {
            const stretch_fold<Op, Pass> fold = {own, {shape.n}};
            const auto acc = others.total(fold.clauses, fold.of_this_thread());
            if (own.round.states) {
                if (own.member == 0 && own.part == 0 && own.count > 0)
                    own.round.template states_of<pass_state<Op, Pass>>(
                        own.row, shape.teams.splits)[own.split] = acc;
                return false;
            }
            fold.clauses.finish(acc, own.known);
        }
        return make_passes<Pass + 1>(own, others);
    }
}

} // namespace opgen::gpu
