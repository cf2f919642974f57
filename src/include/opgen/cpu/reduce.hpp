// REDUCE on the CPU.
#pragma once

#include "maths.hpp"

#include "clauses.hpp"
#include "segments.hpp"

namespace opgen::cpu {

template <class Op> OPGEN_INLINE void store_results(const opgen_sheet *sheet) {
    using outputs = typename clauses<Op>::outputs;
    const clauses<Op> own(*sheet->plan);
    for (i64 number = 0; number < sheet->blocks; number++) {
        const auto &results =
            static_cast<const typename clauses<Op>::block *>(sheet->states)[number];
        for_each_lane<outputs>(*sheet, number, [&](const outputs &at, int lane) OPGEN_ALWAYS {
            own.store(results.get(lane), at);
        });
    }
}

template <class Op> opgen_status reduce_rows(const opgen_plan *plan) {
    opgen_folder folder = clauses<Op>::folder();
    folder.halve = for_this_cpu<halve<typename clauses<Op>::combiner>>();
    return opgen_cpu_reduce(plan, &folder, Op::opgen_ordered, for_this_cpu<store_results<Op>>());
}

template <class Op> opgen_status reduce(const opgen_plan *plan) {
    if constexpr (is_ragged<Op>)
        return segmenting<Op, short_reduction<Op>>::run(plan, reduce_rows<Op>);
    else
        return reduce_rows<Op>(plan);
}

} // namespace opgen::cpu
