// The clauses of a REDUCE or a SCAN, as a `Fold`.
#pragma once

#include "folding.hpp"
#include "ranks.hpp"

#include <opgen/kernel/fold.hpp>

namespace opgen::cpu {

template <class Builtin, class State> struct named_combine {
    using state = State;

    OPGEN_INLINE explicit named_combine(const opgen_plan & /*plan*/) {}
    OPGEN_INLINE state combine(state a, state b) const { return Builtin::combine(a, b); }
};

template <class Op> struct clauses {
    using inputs = staged_t<typename Op::opgen_inputs>;
    using outputs = staged_t<typename Op::opgen_outputs>;
    using named = typename Op::opgen_builtin;
    using ranks = ranking<named, typename Op::opgen_state>;
    using state = typename ranks::rank;
    using block = lanes<state>;
    static constexpr bool is_named = !std::is_same_v<named, builtin::none>;
    // For the loops that only combine, so that an operator's types share them where they can.
    using combiner = std::conditional_t<is_named, named_combine<named, state>, clauses>;

    fold<Op, inputs, outputs> given;

    OPGEN_INLINE explicit clauses(const opgen_plan &plan)
        : given(bound<typename Op::opgen_constants>(plan)) {}

    OPGEN_INLINE state identity() const { return ranks::rank_of(given.identity()); }
    OPGEN_INLINE state load(const fragment<inputs, 1> &element) const {
        return ranks::rank_of(given.load(element, 0));
    }
    OPGEN_INLINE state combine(const state &a, const state &b) const {
        if constexpr (is_named)
            return named::combine(a, b);
        else
            return given.combine(a, b);
    }
    template <class... Where> OPGEN_INLINE void store(const state &acc, const Where &...at) const {
        given.store(ranks::state_of(acc), at...);
    }

    static OPGEN_INLINE void take_in(const opgen_sheet *sheet) {
        const clauses own(*sheet->plan);
        for (i64 number = 0; number < sheet->blocks; number++)
            cpu::take_in<inputs>(own, *sheet, number, [&](const inputs &at) OPGEN_ALWAYS {
                return own.load(own.given.fetch(at));
            });
    }

    static opgen_folder folder() {
        return {sizeof(block), for_this_cpu<take_in>(), clear<clauses>,
                for_this_cpu<merge<combiner>>(), nullptr};
    }
};

} // namespace opgen::cpu
