// The clauses of a REDUCE or a SCAN, as a `Fold`.
#pragma once

#include "folding.hpp"

#include <opgen/kernel/builtin.hpp>
#include <opgen/kernel/fold.hpp>

namespace opgen::cpu {

template <class Builtin, class State> struct named_combine {
    using state = State;

    OPGEN_INLINE explicit named_combine(const opgen_plan & /*plan*/) {}
    OPGEN_INLINE state combine(state a, state b) const { return Builtin::combine(a, b); }
};

template <class Op>
struct clauses
    : fold<Op, staged_t<typename Op::opgen_inputs>, staged_t<typename Op::opgen_outputs>> {
    using inputs = staged_t<typename Op::opgen_inputs>;
    using outputs = staged_t<typename Op::opgen_outputs>;
    using block = lanes<typename Op::opgen_state>;
    // For the loops that only combine, so that an operator's types share them where they can.
    using combiner =
        std::conditional_t<std::is_same_v<typename Op::opgen_builtin, builtin::none>, clauses,
                           named_combine<typename Op::opgen_builtin, typename Op::opgen_state>>;

    OPGEN_INLINE explicit clauses(const opgen_plan &plan)
        : fold<Op, inputs, outputs>(Op::opgen_constants::bind(plan)) {}

    static OPGEN_INLINE void take_in(const opgen_sheet *sheet) {
        const clauses own(*sheet->plan);
        for (i64 number = 0; number < sheet->blocks; number++)
            cpu::take_in<inputs>(own, *sheet, number, [&](const inputs &at) OPGEN_ALWAYS {
                return own.load(own.fetch(at), 0);
            });
    }

    static opgen_folder folder() {
        return {sizeof(block), for_this_cpu<take_in>(), clear<clauses>,
                for_this_cpu<merge<combiner>>(), nullptr};
    }
};

} // namespace opgen::cpu
