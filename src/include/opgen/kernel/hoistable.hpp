// A ROW's min, max and clamp. The usual ones are an `asm`, which nvcc neither shares among a pack's
// lanes nor moves out of a loop, so all that a row works out from one would be paid by each
// element.
#pragma once

#include "numeric.hpp"

namespace opgen::hoistable {

template <class A, class B>
constexpr bool would_be_asm = OPGEN_ARCH >= 800 && std::is_same_v<common_t<A, B>, float>;

OPGEN_INLINE float unless_nan(float extreme, float a, float b) {
    return is_nan(a) || is_nan(b) ? a + b : extreme;
}

#define OPGEN_EXTREME(name)                                                                        \
    template <class A, class B, class = common_t<A, B>> OPGEN_INLINE auto name(A a, B b) {         \
        if constexpr (would_be_asm<A, B>)                                                          \
            return unless_nan(::f##name##f(widen(a), widen(b)), widen(a), widen(b));               \
        else                                                                                       \
            return opgen::name(a, b);                                                              \
    }
OPGEN_EXTREME(min)
OPGEN_EXTREME(max)
#undef OPGEN_EXTREME

template <class X, class L, class H, class = common_t<X, common_t<L, H>>>
OPGEN_INLINE auto clamp(X x, L low, H high) {
    return hoistable::min(hoistable::max(x, low), high);
}

} // namespace opgen::hoistable
