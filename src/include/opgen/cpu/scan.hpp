// SCAN on the CPU.
#pragma once

#include "pairwise.hpp"

namespace opgen::cpu {

template <class Op> struct scanner : pairwise<Op, true> {
    using state = typename Op::opgen_state;
    using arrays = typename fold<Op>::arrays;
    using fold<Op>::combine;

    strides<arrays> stride;

    scanner(const opgen_plan &plan, const opgen_layout &layout)
        : pairwise<Op, true>(plan, layout), stride(strides<arrays>::in(layout.folded.stride[0])) {}

    // `before` is the state ahead of `begin`. Returns the range's own total.
    OPGEN_OUT_OF_LINE state scan_range(const arrays &line, i64 begin, i64 end,
                                       const state before) const {
        if (end - begin > leaf_size) {
            const i64 middle = middle_of(begin, end);
            const state left = scan_range(line, begin, middle, before);
            return combine(left, scan_range(line, middle, end, combine(before, left)));
        }
        state own = this->identity();
        for (i64 step = begin; step < end; step++) {
            const arrays at = stride.move(line, step);
            const auto element = this->fetch(at);
            const state next = combine(own, this->load(element, 0));
            this->store(combine(before, Op::opgen_exclusive ? own : next), at, element);
            own = next;
        }
        return own;
    }

    void scan_in_pieces(const arrays &line, i64 length) const {
        state before[piece_count], running = this->identity();
        this->of_pieces(part_of<typename Op::opgen_inputs>::in(line), length, before);
        for (state &piece : before)
            piece = std::exchange(running, combine(running, piece));
        for_each_part(piece_count, [&](i64 piece) {
            scan_range(line, piece_start(piece, length), piece_start(piece + 1, length),
                       before[piece]);
        });
    }
};

template <class Op> opgen_status scan_all(const opgen_plan *plan) {
    using arrays = typename fold<Op>::arrays;
    opgen_layout room;
    const opgen_layout &layout = *opgen_layout_of(plan, &room);
    const scanner<Op> folder(*plan, layout);
    const axes<arrays> kept(layout.kept);
    const arrays origin = arrays::bind(*plan);

    if (needs_pieces(layout)) {
        for (i64 line = 0; line < layout.kept.size; line++)
            folder.scan_in_pieces(kept.locate(origin, line), plan->n);
        return OPGEN_OK;
    }
    for_each_range(layout.kept.size, plan->n, [&](i64 begin, i64 end) {
        for (i64 line = begin; line < end; line++)
            folder.scan_range(kept.locate(origin, line), 0, plan->n, folder.identity());
    });
    return OPGEN_OK;
}

template <class Op> opgen_status scan(const opgen_plan *plan) {
    const opgen_launcher forwards = [](const opgen_plan *own) {
        return guarded(scan_all<Op>, own);
    };
    return Op::opgen_reverse ? opgen_run_reversed(plan, forwards) : forwards(plan);
}

} // namespace opgen::cpu
