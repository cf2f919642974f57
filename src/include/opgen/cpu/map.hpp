// MAP on the CPU.
#pragma once

#include "loops.hpp"

#include <opgen/kernel/held.hpp>

namespace opgen::cpu {

// By value, so that the compiler sees that no store changes a pointer or a scalar.
template <class Op, class Arguments>
void map_run(const Arguments at, const strides<Arguments> stride, i64 count) {
    if (stride.are_all_one()) {
        OPGEN_INDEPENDENT
        for (i64 k = 0; k < count; k++)
            map_at<Op>(moved(at, k));
    } else {
        for (i64 k = 0; k < count; k++) {
            map_at<Op>(stride.move(at, k));
            stay_scalar();
        }
    }
}

template <class Op> opgen_status map_all(const opgen_plan *plan) {
    using arguments = typename Op::opgen_arguments;
    opgen_layout room;
    const axes<arguments> walked(opgen_layout_of(plan, &room)->kept);
    const arguments origin = arguments::bind(*plan);
    for_each_range(plan->n, 1, [&](i64 begin, i64 end) {
        for_each_run(walked, origin, begin, end, [&](const arguments &at, i64 count) {
            map_run<Op>(at, walked.axis[0].stride, count);
        });
    });
    return OPGEN_OK;
}

template <class Op> opgen_status map(const opgen_plan *plan) {
    return guarded(map_all<Op>, plan);
}

} // namespace opgen::cpu
