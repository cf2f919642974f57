// The floats that stand in for a SCATTER's target of a storage format: see src/plan/accumulators.c.
#pragma once

#include "arguments.hpp"
#include "atomic.hpp"

namespace opgen {

template <class Op, class = typename Op::opgen_stored_targets> struct accumulators;

template <class Op, class... Target> struct accumulators<Op, group<Target...>> {
    template <class Which>
    static constexpr bool is_widened =
        is_narrow<typename Which::stored> && !std::is_base_of_v<Which, typename Op::opgen_outputs>;
    static constexpr opgen_members widened = ((is_widened<Target> ? members_of<Target> : 0) | ...);

    static OPGEN_INLINE void sweep(const opgen_accumulators &floats, i64 index) {
        (sweep<Target>(floats, index), ...);
    }

  private:
    // Sums start from zero and join the target atomically, so that calls may still share a target.
    template <class Which>
    static OPGEN_INLINE void sweep([[maybe_unused]] const opgen_accumulators &floats,
                                   [[maybe_unused]] i64 index) {
        if constexpr (is_widened<Which>) {
            using S = typename Which::stored;
            constexpr bool adds = std::is_same_v<typename Op::opgen_builtin, builtin::add>;
            if (floats.arg != Which::index)
                return;
            auto *element = static_cast<bits_t<S> *>(const_cast<void *>(floats.target.data)) +
                            index * floats.target.stride;
            float &total = floats.totals[index];
            if (!floats.is_closing)
                total = adds ? 0 : decode<S>(*element);
            else if (!adds)
                *element = encode<S>(total);
            else if (total != 0)
                combine_by_swapping<S>(element, total, [](float a, float b) { return a + b; });
        }
    }
};

} // namespace opgen
