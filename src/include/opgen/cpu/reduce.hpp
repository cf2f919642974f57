// REDUCE on the CPU.
#pragma once

#include "maths.hpp"

#include "folding.hpp"

namespace opgen::cpu {

template <class Op> OPGEN_INLINE void store_results(const opgen_sheet *sheet) {
    using outputs = typename clauses<Op>::outputs;
    const clauses<Op> own(*sheet->plan);
    for (i64 number = 0; number < sheet->blocks; number++) {
        const auto &results = static_cast<const typename clauses<Op>::block *>(sheet->states)[number];
        for_each_lane<outputs>(*sheet, number, [&](const outputs &at, int lane) OPGEN_ALWAYS {
            own.store(results.get(lane), at);
        });
    }
}

template <class Op> opgen_status reduce(const opgen_plan *plan) {
    const opgen_folder folder = folding<clauses<Op>, Op::opgen_ordered>::folder_with_totals(
        for_this_cpu<clauses<Op>::take_in>());
    return opgen_cpu_reduce(plan, &folder, Op::opgen_ordered, for_this_cpu<store_results<Op>>());
}

} // namespace opgen::cpu
