// The combines that have names, as in combine(add), and a SCATTER's index.
#pragma once

#include "numeric.hpp"

namespace opgen {

// Negative where the element is to be dropped, whatever the target's size.
template <class X> OPGEN_INLINE i64 to_index(X at) {
    const auto x = widen(at);
    if constexpr (!std::is_floating_point_v<compute_t<X>>)
        return i64(x);
#if OPGEN_ARCH // these saturate, and make NaN the lowest i64
    else if constexpr (sizeof x == 4)
        return __float2ll_rd(x);
    else
        return __double2ll_rd(x);
#else
    else
        return x >= 0 && x < compute_t<X>(0x1p62) ? i64(x) : -1;
#endif
}

namespace builtin {

// Integers go through u64, where overflow is defined.
template <class X> using wide_t = std::conditional_t<std::is_integral_v<X>, u64, X>;

template <class X> OPGEN_INLINE X product(X a, X b) {
    const wide_t<X> wide = wide_t<X>(a) * wide_t<X>(b);
    return X(wide);
}

template <class X> OPGEN_INLINE X zero() {
    if constexpr (std::is_convertible_v<int, X>)
        return 0;
    else
        return X();
}

#define OPGEN_BUILTIN(name, neutral, combined)                                                     \
    struct name {                                                                                  \
        template <class X> static OPGEN_INLINE X identity() { return X(neutral); }                 \
        template <class X> static OPGEN_INLINE X combine(X a, X b) { return X(combined); }         \
    };
OPGEN_BUILTIN(add, zero<X>(), wide_t<X>(a) + wide_t<X>(b))
OPGEN_BUILTIN(mul, 1, builtin::product(a, b))
OPGEN_BUILTIN(min, highest<X>(), opgen::min(a, b))
OPGEN_BUILTIN(max, lowest<X>(), opgen::max(a, b))
OPGEN_BUILTIN(bit_and, -1, (a & b))
OPGEN_BUILTIN(bit_or, 0, (a | b))
OPGEN_BUILTIN(bit_xor, 0, (a ^ b))
#undef OPGEN_BUILTIN

struct none {};

} // namespace builtin
} // namespace opgen
