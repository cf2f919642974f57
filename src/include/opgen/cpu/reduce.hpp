// REDUCE on the CPU.
#pragma once

#include "pairwise.hpp"

namespace opgen::cpu {

template <class Op> opgen_status reduce_all(const opgen_plan *plan) {
    using arrays = typename fold<Op>::arrays;
    using inputs = typename Op::opgen_inputs;
    opgen_layout room;
    const opgen_layout &layout = *opgen_layout_of(plan, &room);
    const pairwise<Op, Op::opgen_ordered> folder(*plan, layout);
    const axes<arrays> kept(layout.kept);
    const arrays origin = arrays::bind(*plan);

    if (needs_pieces(layout)) {
        for (i64 result = 0; result < layout.kept.size; result++) {
            const arrays at = kept.locate(origin, result);
            typename Op::opgen_state totals[piece_count];
            folder.of_pieces(part_of<inputs>::in(at), plan->n, totals);
            folder.store(total_of_pieces(folder, totals, piece_count), at);
        }
        return OPGEN_OK;
    }
    for_each_range(layout.kept.size, plan->n, [&](i64 begin, i64 end) {
        for (i64 result = begin; result < end; result++) {
            const arrays at = kept.locate(origin, result);
            folder.store(folder.of_range(part_of<inputs>::in(at), 0, plan->n), at);
        }
    });
    return OPGEN_OK;
}

template <class Op> opgen_status reduce(const opgen_plan *plan) {
    return guarded(reduce_all<Op>, plan);
}

} // namespace opgen::cpu
