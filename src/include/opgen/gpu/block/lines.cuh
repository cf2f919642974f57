// Folding one thread's lines of a tile.
#pragma once

#include "totals.cuh"

#include <opgen/gpu/memory/rows.cuh>
#include <opgen/gpu/memory/tiles.cuh>
#include <opgen/kernel/fold.hpp>

namespace opgen::gpu {

template <int Value> using constant = std::integral_constant<int, Value>;

// Calls visit(steps, lanes, elements) along a line, each time for so many packs of so many lanes.
// Packs of several are for contiguous lines, from where all of `Arrays` are aligned.
template <class Arrays, class Group, class Visit>
__device__ __forceinline__ void for_each_step(line<Group> elements, bool is_contiguous,
                                              Visit visit) {
    constexpr int depth = OPGEN_TILE_DEPTH;
    const auto take_while = [&](auto steps, auto lanes, int end) {
        constexpr int count = decltype(steps)::value * decltype(lanes)::value;
        OPGEN_NO_UNROLL
        for (; elements.left - end > (count - 1) * elements.step; elements.drop(count))
            visit(steps, lanes, elements);
    };
    if constexpr (traits<Arrays>::width >= depth) {
        const Arrays first = part_of<Arrays>::in(elements.at);
        const int head = -leading_misalignment<depth>(first) & (depth - 1);
        if (is_contiguous && is_aligned<depth>(moved(first, head))) {
            take_while(constant<1>(), constant<1>(), ::max(elements.left - head, 0));
            take_while(constant<1>(), constant<depth>(), 0);
        }
    }
    take_while(constant<depth>(), constant<1>(), 0);
    take_while(constant<1>(), constant<1>(), 0);
}

template <class Op, class Group>
__device__ __forceinline__ auto total_of_line(const fold<Op> &clauses, const line<Group> &elements,
                                              bool is_contiguous) {
    using inputs = typename Op::opgen_inputs;
    auto total = clauses.identity();
    for_each_step<inputs>(elements, is_contiguous, [&](auto steps, auto lanes, const auto &from) {
        total = clauses.combine(total, pairwise<decltype(steps)::value>(clauses, [&](int k) {
                                    fragment<inputs, decltype(lanes)::value> loaded;
                                    loaded.load(whole_policy(), from[k]);
                                    return clauses.total(loaded);
                                }));
    });
    return total;
}

// Short lines that one thread folds side by side, so that they share the cost of its loops. Where
// there are too few, the first stands in for the rest, and its results are stored again.
template <class Op> struct bundle {
    using state = typename Op::opgen_state;
    using arrays = typename fold<Op>::arrays;
    static constexpr int count = tuning::bundled_lines<sizeof(state)>;

    arrays at[count];
    state acc[count];

    __device__ __forceinline__ bundle(const fold<Op> &clauses, const line<arrays> &items) {
        OPGEN_UNROLL
        for (int k = 0; k < count; k++) {
            at[k] = items[k > 0 && items.has(k + 1) ? k : 0];
            acc[k] = clauses.identity();
        }
    }

    // Calls visit(acc, place, element) down each line, after loading from them all.
    template <class Visit>
    __device__ __forceinline__ void for_each_element(const line<arrays> &like, Visit visit) {
        strides<arrays> offset = {};
        OPGEN_NO_UNROLL
        for (int left = like.left; left > 0; left--, offset = offset.plus(like.stride, 1)) {
            fragment<typename Op::opgen_inputs, 1> loaded[count];
            OPGEN_UNROLL
            for (int k = 0; k < count; k++)
                loaded[k] = fold<Op>::fetch(offset.move(at[k], 1));
            OPGEN_UNROLL
            for (int k = 0; k < count; k++)
                visit(acc[k], offset.move(at[k], 1), loaded[k]);
        }
    }
};

// Calls visit(elements, exists, ends_fold) for the folded line of each of a thread's items, in each
// of the block's tiles. All threads make the same calls, so that those may hold barriers. Where the
// planner has chosen bundles, calls visit_bundle(bundle, first_line) instead.
template <class Op, class Boxed, class Visit, class VisitBundle>
__device__ __forceinline__ void for_each_line(const Boxed &work, const fold<Op> &clauses,
                                              const thread_coords &thread, Visit visit,
                                              VisitBundle visit_bundle) {
    const auto as_item = work.stand_of(work.kept, thread.item),
               as_rank = work.stand_of(work.folded, thread.rank);
    work.walk(thread.item_set, thread.split, [&](const auto &tile, bool ends_fold) {
        auto items = work.line_of(tile, work.kept, as_item, work.corner_of(tile));
        const auto first = work.line_of(tile, work.folded, as_rank, items.at);
        if (work.has_bundles) {
            OPGEN_NO_UNROLL
            for (; items.has(1); items.drop(bundle<Op>::count))
                visit_bundle(bundle<Op>(clauses, items), first);
            return;
        }
        OPGEN_NO_UNROLL
        for (int left = work.kept.reach; left > 0; left -= items.step, items.drop(1)) {
            const bool exists = items.has(1);
            visit(decltype(first){as_rank.offset.move(items.at, 1), first.stride,
                                  exists ? first.left : 0, first.step},
                  exists, ends_fold);
        }
    });
}

} // namespace opgen::gpu
