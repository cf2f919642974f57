// A SCATTER's `update` clause, whose statements call their targets. A back end's sink takes those
// calls.
#pragma once

#include "builtin.hpp"
#include "fragment.hpp"

namespace opgen {

template <class Op, class = void> constexpr bool has_updates = false;
template <class Op>
constexpr bool has_updates<Op, std::void_t<decltype(Op::opgen_has_updates)>> = true;

template <class Targets> constexpr int target_count = 0;
template <class... Target> constexpr int target_count<group<Target...>> = sizeof...(Target);

// What the statements get for a target. The sink is a reference, or holds one: a reference to such
// a holder would send nvcc 13.0 into an endless loop.
template <class Sink, int Index, class S> struct updater {
    Sink opgen_sink;
    i64 size;

    template <class K> OPGEN_INLINE void operator()(K at, compute_t<S> value) const {
        if (const i64 index = to_index(at); u64(index) < u64(size))
            opgen_sink.template take<target<Index, S>>(index, value);
    }
};

// Stands for the operator before code that knows of one target, and no clause but `combine`.
template <class Op, class Target> struct one_target {
    using opgen_state = compute_t<typename Target::stored>;
    using opgen_builtin = typename Op::opgen_builtin;
    using opgen_inputs = group<>;
    using opgen_outputs = group<Target>;
    using opgen_constants = typename Op::opgen_constants;

    template <class... Constant>
    static OPGEN_INLINE opgen_state opgen_combine(opgen_state a, opgen_state b, Constant... fixed) {
        return Op::template opgen_combine<opgen_state>(a, b, fixed...);
    }
};

template <class Op, class = typename Op::opgen_outputs, class = typename Op::opgen_constants>
struct updates;

template <class Op, int... Index, class... S, class... Constant>
struct updates<Op, group<target<Index, S>...>, group<Constant...>> {
    fragment<group<Constant...>, 1> fixed;
    group<target<Index, S>...> targets;

    OPGEN_INLINE updates(const group<Constant...> &given, const group<target<Index, S>...> &targets)
        : targets(targets) {
        fixed.load(whole_policy(), given);
    }

    template <class Sink, class... In>
    OPGEN_INLINE void run(Sink &&sink,
                          [[maybe_unused]] const fragment<group<In...>, 1> &from) const {
        Op::template opgen_update<Sink>({sink, member<target<Index, S>>(targets).whole.size}...,
                                        member<slot<In, 1>>(from).get(0)...,
                                        member<slot<Constant, 1>>(fixed).get(0)...);
    }
};

} // namespace opgen
