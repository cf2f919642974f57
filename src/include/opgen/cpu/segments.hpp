// A ragged REDUCE or SCAN on the CPU. Short segments are folded here, an element at a time.
#pragma once

#include "drivers.h"
#include "instructions.hpp"

#include <opgen/host/bind.hpp>
#include <opgen/kernel/segments.hpp>

namespace opgen::cpu {

template <class Op> cuts_of<Op> bind_cuts(const opgen_plan &plan) {
    return {bound<typename Op::opgen_offsets>(plan).whole, plan.n};
}

template <class Group> ragged_arrays<Group> ragged(Group origin, const opgen_plan &plan) {
    opgen_layout buffer;
    return {origin, strides<Group>::in(opgen_layout_of(&plan, &buffer)->folded.stride[0])};
}

template <class Op> segment_results<Op> bind_results(const opgen_plan &plan) {
    using outputs = typename Op::opgen_outputs;
    int64_t steps[OPGEN_MAX_ARGS];
    for (int arg = 0; arg < plan.op->arg_count; arg++)
        steps[arg] = plan.operands[arg].stride;
    return {bound<outputs>(plan), strides<outputs>::in(steps)};
}

template <class Op> struct short_reduction {
    ragged_arrays<typename Op::opgen_inputs> from;
    segment_results<Op> to;

    explicit short_reduction(const opgen_plan &plan)
        : from(ragged(bound<typename Op::opgen_inputs>(plan), plan)), to(bind_results<Op>(plan)) {}

    OPGEN_INLINE void run(const fold<Op> &clauses, const opgen_stretch &stretch) const {
        auto acc = clauses.identity();
        OPGEN_NO_UNROLL
        for (i64 i = 0; i < stretch.length; i++)
            acc = clauses.combine(
                acc, clauses.load(with_position(clauses.fetch(from[stretch.first + i]), i), 0));
        clauses.store(acc, to[stretch.number - 1]);
    }
};

template <class Op> struct short_scan {
    ragged_arrays<typename fold<Op>::arrays> arrays;

    explicit short_scan(const opgen_plan &plan)
        : arrays(ragged(joined(bound<typename Op::opgen_inputs>(plan),
                               bound<typename Op::opgen_outputs>(plan)),
                        plan)) {}

    OPGEN_INLINE void run(const fold<Op> &clauses, const opgen_stretch &stretch) const {
        auto acc = clauses.identity();
        OPGEN_NO_UNROLL
        for (i64 step = 0; step < stretch.length; step++) {
            const i64 i = Op::opgen_reverse ? stretch.length - 1 - step : step;
            const auto at = arrays[stretch.first + i];
            const auto element = with_position(clauses.fetch(at), i);
            const auto next = clauses.combine(acc, clauses.load(element, 0));
            clauses.store(Op::opgen_exclusive ? acc : next, at, element);
            acc = next;
        }
    }
};

template <class Op, class Short> struct segmenting {
    static OPGEN_INLINE void fold_short(const opgen_plan *plan, opgen_stretch *next, i64 end) {
        const auto cuts = bind_cuts<Op>(*plan);
        const fold<Op> clauses(bound<typename Op::opgen_constants>(*plan));
        const Short loop(*plan);
        opgen_stretch stretch = {next->number, cuts.start_of(next->number), 0};
        for (; stretch.number < end; stretch.number++) {
            const i64 cut = cuts.end_of(stretch.number);
            require_order(clauses, stretch.first, cut);
            stretch.length = cut > stretch.first ? cut - stretch.first : 0;
            if (stretch.length >= OPGEN_LONG_SEGMENT)
                break;
            loop.run(with_count(clauses, stretch.length), stretch);
            stretch.first = cut;
        }
        *next = stretch;
    }

    static bool comes_before(const opgen_plan *plan, i64 cut, i64 distance) {
        return bind_cuts<Op>(*plan).comes_before(cut, distance);
    }

    static opgen_status run(const opgen_plan *plan, opgen_launcher fold_long) {
        const opgen_segmenter segmenter = {bind_cuts<Op>(*plan).length_of_path(), comes_before,
                                           without_vectors<fold_short>(), fold_long};
        return opgen_cpu_segments(plan, &segmenter);
    }
};

} // namespace opgen::cpu
