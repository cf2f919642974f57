// SCAN on the CPU.
#pragma once

#include "maths.hpp"

#include "clauses.hpp"
#include "segments.hpp"

namespace opgen::cpu {

template <class Op> struct scanning {
    using state = typename clauses<Op>::state;
    using block = typename clauses<Op>::block;
    using arrays = joined_t<typename clauses<Op>::inputs, typename clauses<Op>::outputs>;

    static OPGEN_INLINE void scan(const opgen_sheet *sheet) {
        const clauses<Op> fold(*sheet->plan);
        for (i64 number = 0; number < sheet->blocks; number++) {
            const block &before = static_cast<const block *>(sheet->before)[number];
            block &acc = static_cast<block *>(sheet->states)[number];
            for_each_lane<arrays>(*sheet, number, [&](const arrays &at, int lane) OPGEN_ALWAYS {
                const auto element = fold.given.fetch(at);
                const state value = acc.get(lane), next = fold.combine(value, fold.load(element));
                acc.set(lane, next);
                fold.store(fold.combine(before.get(lane), Op::opgen_exclusive ? value : next), at,
                           element);
            });
        }
    }

    static OPGEN_SCALAR void carry(const opgen_plan *plan, void *states, i64 blocks,
                                   void *carried) {
        const clauses<Op> fold(*plan);
        state before = static_cast<block *>(carried)->get(0);
        for (i64 number = 0; number < blocks; number++) {
            block &totals = static_cast<block *>(states)[number];
            state value = fold.identity();
            OPGEN_NO_UNROLL
            for (int lane = 0; lane < OPGEN_LANES; lane++) {
                const state total = totals.get(lane);
                totals.set(lane, fold.combine(before, value));
                value = fold.combine(value, total);
            }
            before = fold.combine(before, value);
        }
        fill(*static_cast<block *>(carried), before);
    }

    static opgen_status forwards(const opgen_plan *plan) {
        const opgen_scanner scanner = {clauses<Op>::folder(), for_this_cpu<scan>(), carry};
        return opgen_cpu_scan(plan, &scanner);
    }
};

template <class Op> opgen_status scan_rows(const opgen_plan *plan) {
    const opgen_launcher forwards = scanning<Op>::forwards;
    return Op::opgen_reverse ? opgen_run_reversed(plan, forwards) : forwards(plan);
}

template <class Op> opgen_status scan(const opgen_plan *plan) {
    if constexpr (is_ragged<Op>)
        return segmenting<Op, short_scan<Op>>::run(plan, scan_rows<Op>);
    else
        return scan_rows<Op>(plan);
}

} // namespace opgen::cpu
