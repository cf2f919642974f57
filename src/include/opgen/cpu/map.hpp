// MAP on the CPU.
#pragma once

#include "parallel.hpp"

#include <opgen/kernel/map.hpp>

namespace opgen::cpu {

// By value, so that the compiler sees that no store changes a pointer or a scalar.
template <class Op>
void map_range(const typename Op::opgen_arguments arguments, i64 begin, i64 end) {
    OPGEN_INDEPENDENT
    for (i64 at = begin; at < end; at++)
        map_share<Op>(dense_share<1, 1, 1>{at, 1}, arguments);
}

template <class Op> opgen_status map(const opgen_plan *plan) {
    const auto arguments = Op::opgen_arguments::bind(*plan);
    for_each_range(plan->n, [&](i64 begin, i64 end) { map_range<Op>(arguments, begin, end); });
    return OPGEN_OK;
}

} // namespace opgen::cpu
