// A SCAN's fast_combine(...) clause, which stands in for its combine until it gives a NaN.
#pragma once

#include <opgen/kernel/fold.hpp>
#include <opgen/kernel/numeric.hpp>

namespace opgen::gpu {

template <class Op> struct fast : Op {
    template <class... Value> static OPGEN_INLINE auto opgen_combine(const Value &...values) {
        return Op::opgen_fast_combine(values...);
    }
};

// A `require` would report what it saw of a state that is then thrown away.
template <class Op, class = void> constexpr bool can_hurry = false;
template <class Op>
constexpr bool can_hurry<Op, std::void_t<decltype(&Op::opgen_fast_combine)>> =
    !std::is_base_of_v<requirements, typename Op::opgen_constants>;

template <class State, auto... Field>
__device__ __forceinline__ bool has_nan(const State &state, fields<Field...>) {
    return (is_nan(state.*Field) | ...);
}

template <class Op>
__device__ __forceinline__ bool must_repeat(const typename Op::opgen_state &own) {
    using state = typename Op::opgen_state;
    if constexpr (!can_hurry<Op>)
        return false;
    else if constexpr (std::is_class_v<state>)
        return has_nan(own, typename state::opgen_fields());
    else
        return is_nan(own);
}

template <class Clauses, class Work>
__device__ __forceinline__ auto by_fast_path(const Clauses &clauses, const Work &work) {
    return work(clauses);
}

// For a whole warp. `work` takes the clauses, returns a state, and may be called twice.
template <class Op, class Work>
__device__ __forceinline__ auto by_fast_path(const fold<Op> &clauses, const Work &work) {
    if constexpr (can_hurry<Op>) {
        const auto result = work(fold<fast<Op>>(clauses.fixed));
        if (__builtin_expect(!__any_sync(~0U, must_repeat<Op>(result)), true))
            return result;
    }
    return work(clauses);
}

} // namespace opgen::gpu
