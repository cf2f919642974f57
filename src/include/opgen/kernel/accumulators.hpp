// A target of a storage format would be rounded at each update, so that a bf16 sum of ones stops at
// 256. The updates go to a float for each of its elements instead, and are rounded once.
#pragma once

#include "arguments.hpp"
#include "atomic.hpp"
#include "scratch.hpp"

namespace opgen {

// Sums start from zero and join the target atomically, so that calls may still share a target.
template <class S, bool Adds> struct accumulators {
    table<S> target;
    float *totals;
    bool is_closing;

    OPGEN_INLINE void visit(i64 index) const {
        bits_t<S> *element = target.data + index * target.stride;
        if (!is_closing)
            totals[index] = Adds ? 0 : decode<S>(*element);
        else if (!Adds)
            *element = encode<S>(totals[index]);
        else if (totals[index] != 0)
            combine_by_swapping<S>(element, totals[index], [](float a, float b) { return a + b; });
    }
};

template <class Op, class Visit> void for_each_widened(const opgen_plan &plan, const Visit &visit) {
    for_each_member(Op::opgen_stored_targets::bind(plan), [&](auto own) {
        if constexpr (is_narrow<typename decltype(own)::stored>)
            visit(own);
    });
}

template <class Op, class = typename Op::opgen_stored_targets> constexpr bool is_widened = false;
template <class Op, class... Target>
constexpr bool
    is_widened<Op, group<Target...>> = ((is_narrow<typename Target::stored> &&
                                         !std::is_base_of_v<Target, typename Op::opgen_outputs>) ||
                                        ...);

// `sweep` calls visit() of an `accumulators` for each element of its target.
template <class Op, class Sweep>
opgen_status scatter_to_accumulators(const opgen_plan &plan, opgen_launcher scatter,
                                     const Sweep &sweep) {
    constexpr bool adds = std::is_same_v<typename Op::opgen_builtin, builtin::add>;
    opgen_operand operands[OPGEN_MAX_ARGS];
    opgen_type types[OPGEN_MAX_ARGS];
    memcpy(operands, plan.operands, plan.op->arg_count * sizeof *operands);
    memcpy(types, plan.types, plan.op->arg_count * sizeof *types);
    opgen_plan widened = plan;
    widened.operands = operands;
    widened.types = types;

    opgen_status status = OPGEN_OK;
    const auto sweep_all = [&](float *totals, bool is_closing) {
        for_each_widened<Op>(plan, [&](auto own) {
            using S = typename decltype(own)::stored;
            operands[own.index] = {{totals}, own.whole.size, 1};
            types[own.index] = OPGEN_F32;
            if (status == OPGEN_OK && own.whole.size > 0)
                status = sweep(accumulators<S, adds>{own.whole, totals, is_closing});
            totals += own.whole.size;
        });
    };
    size_t bytes = 0;
    for_each_widened<Op>(plan, [&](auto own) { bytes += own.whole.size * sizeof(float); });
    return with_scratch<opgen_with_temporary>(plan, bytes, [&](char *memory) {
        sweep_all(reinterpret_cast<float *>(memory), false);
        status = status == OPGEN_OK ? scatter(&widened) : status;
        sweep_all(reinterpret_cast<float *>(memory), true);
        return status;
    });
}

} // namespace opgen
