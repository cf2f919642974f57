// The gradient of one element, where no other has a part in it.
#pragma once

#include "helpers.hpp"

#include <opgen/kernel/fragment.hpp>

namespace opgen::duals {

template <mode Mode> using in_mode = std::integral_constant<mode, Mode>;

template <class C, int Count> struct gradients { C in[Count]; };

template <class C, mode Mode, int... D>
OPGEN_INLINE gradients<C, sizeof...(D)>
values_of(const slopes<C, Mode, std::integer_sequence<int, D...>> &rise) {
    return {{rise.in[D].value()...}};
}

#if OPGEN_ARCH

template <class Replay> __device__ OPGEN_OUT_OF_LINE auto nan_safely(const Replay replay) {
    return values_of(replay(in_mode<mode::nan_safe>()));
}

// A GPU would spend most of its time testing factors for zero, so it does that only after a NaN.
template <effort Effort, class Replay> OPGEN_INLINE auto gradients_by(const Replay &replay) {
    if constexpr (Effort == effort::nan_safe) {
        return nan_safely(replay);
    } else {
        const auto found = values_of(replay(in_mode<mode::fast>()));
        bool has_nan = false;
        OPGEN_UNROLL
        for (const auto gradient : found.in)
            has_nan |= Effort == effort::nan_safe_after_nan && is_nan(gradient);
        return __builtin_expect(has_nan, false) ? nan_safely(replay) : found;
    }
}

#else

template <effort, class Replay> OPGEN_INLINE auto gradients_by(const Replay &replay) {
    return values_of(replay(in_mode<mode::nan_safe>()));
}

#endif

} // namespace opgen::duals
