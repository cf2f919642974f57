// Folding one thread's line of a box.
#pragma once

#include "totals.cuh"

#include <opgen/gpu/memory/boxes.cuh>

namespace opgen::gpu {

template <class Fold, class Group>
__device__ __forceinline__ auto total_of_line(const Fold &clauses, line<Group> elements) {
    constexpr int depth = tuning::box_depth;
    const auto state_of = [&](int k) { return clauses.load(clauses.fetch(elements[k]), 0); };
    auto total = clauses.identity();
    OPGEN_NO_UNROLL
    for (; elements.has(depth); elements.drop(depth))
        total = clauses.combine(total, pairwise<depth>(clauses, state_of));
    OPGEN_NO_UNROLL
    for (; elements.has(1); elements.drop(1))
        total = clauses.combine(total, state_of(0));
    return total;
}

// Calls visit(elements, exists, ends_fold) for the folded line of each of a thread's items, in each
// of the block's boxes. All threads make the same calls, so that those may hold barriers.
template <class Boxed, class Visit>
__device__ __forceinline__ void for_each_line(const Boxed &work, const seat &own, Visit visit) {
    const auto as_item = work.stand_of(work.kept, own.item),
               as_member = work.stand_of(work.folded, own.member);
    work.walk(own.group, own.split, [&](const auto &box, bool ends_fold) {
        auto items = work.line_of(box, work.kept, as_item, work.corner_of(box));
        const auto first = work.line_of(box, work.folded, as_member, items.at);
        OPGEN_NO_UNROLL
        for (int left = work.kept.reach; left > 0; left -= items.step, items.drop(1)) {
            const bool exists = items.has(1);
            visit(decltype(first){as_member.offset.move(items.at, 1), first.stride,
                                  exists ? first.left : 0, first.step},
                  exists, ends_fold);
        }
    });
}

} // namespace opgen::gpu
