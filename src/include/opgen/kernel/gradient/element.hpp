// The gradient of one element, where no other has a part in it.
#pragma once

#include "helpers.hpp"

#include <opgen/kernel/held.hpp>

namespace opgen::duals {

template <mode Mode> using in_mode = std::integral_constant<mode, Mode>;

template <class C, int Count> struct gradients { C in[Count]; };

template <class C, mode Mode, int... D>
OPGEN_INLINE gradients<C, sizeof...(D)>
values_of(const slopes<C, Mode, std::integer_sequence<int, D...>> &rise) {
    return {{rise.in[D].value()...}};
}

#if OPGEN_ARCH

template <class Replay> __device__ OPGEN_OUT_OF_LINE auto with_care(const Replay replay) {
    return values_of(replay(in_mode<mode::careful>()));
}

// A GPU would spend most of its time testing factors for zero, so it does that only after a NaN.
template <effort Effort, class Replay> OPGEN_INLINE auto gradients_by(const Replay &replay) {
    if constexpr (Effort == effort::care) {
        return with_care(replay);
    } else {
        const auto found = values_of(replay(in_mode<mode::hasty>()));
        bool has_nan = false;
        OPGEN_UNROLL
        for (const auto gradient : found.in)
            has_nan |= Effort == effort::care_after_nan && is_nan(gradient);
        return __builtin_expect(has_nan, false) ? with_care(replay) : found;
    }
}

#else

template <effort, class Replay> OPGEN_INLINE auto gradients_by(const Replay &replay) {
    return values_of(replay(in_mode<mode::careful>()));
}

#endif

} // namespace opgen::duals
