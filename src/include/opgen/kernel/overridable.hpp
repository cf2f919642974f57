// The helpers whose names a list's headers may have taken, and which then give way.
//
// A using-directive shows them to bodies as if they were global, so a name in an INCLUDE hides
// them. Their parameters need a conversion, so any global function that can take the call is
// preferred.
#pragma once

#include "random.hpp"

namespace opgen::overridable {

template <class X> using real_t = std::conditional_t<std::is_integral_v<X>, double, compute_t<X>>;
template <class X> using plain_t = canonical_t<compute_t<X>>;
template <class X> using natural_t = std::enable_if_t<std::is_integral_v<X>, u64>;

// Made from any X for which As<X> is V.
template <class V, template <class> class As> struct given {
    V value;

    template <class X, std::enable_if_t<std::is_same_v<As<X>, V>, int> = 0>
    OPGEN_INLINE given(X x) : value(V(widen(x))) {}
};

template <class F> OPGEN_INLINE F sigmoid_of(F x) {
    const F small = ::exp(-opgen::abs(x));
    if constexpr (OPGEN_ARCH != 0 && std::is_same_v<F, float>) // which needs no care from 1 to 2
        return (x < 0 ? small : 1) * quick_reciprocal(1 + small);
    else
        return (x < 0 ? small : 1) / (1 + small);
}

template <class F> OPGEN_INLINE F softplus_of(F x) {
    return opgen::max(x, 0) + ::log1p(::exp(-opgen::abs(x)));
}

// Complex numbers bring their own of these.
template <class F> OPGEN_INLINE F real_of(F x) {
    return x;
}
template <class F> OPGEN_INLINE F imag_of(F /*x*/) {
    return 0;
}
template <class F> OPGEN_INLINE F conj_of(F x) {
    return x;
}
template <class F> OPGEN_INLINE F arg_of(F x) {
    return ::atan2(F(0), x);
}

using natural = given<u64, natural_t>;

// What the generator puts before the arguments of a ROW's draws.
struct in_lane {
    int lane;
};

namespace helpers {

using opgen::c128, opgen::c64; // NOLINT(misc-unused-using-decls)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPGEN_OF_REALS(name)                                                                       \
    OPGEN_INLINE float name(given<float, real_t> x) {                                              \
        return name##_of(x.value);                                                                 \
    }                                                                                              \
    OPGEN_INLINE double name(given<double, real_t> x) {                                            \
        return name##_of(x.value);                                                                 \
    }
OPGEN_OF_REALS(sigmoid)
OPGEN_OF_REALS(softplus)
OPGEN_OF_REALS(real)
OPGEN_OF_REALS(imag)
OPGEN_OF_REALS(conj)
OPGEN_OF_REALS(arg)
#undef OPGEN_OF_REALS

#define OPGEN_DETACH(type)                                                                         \
    OPGEN_INLINE type detach(given<type, plain_t> x) {                                             \
        return x.value;                                                                            \
    }
#define OPGEN_TYPE(constant, name, class_, ...) OPGEN_IF_##class_(, OPGEN_DETACH(name))
#include <opgen/types.def>
OPGEN_DETACH(bool)
#undef OPGEN_DETACH

#define OPGEN_OF_SEEDS(type, name)                                                                 \
    OPGEN_INLINE type name(natural seed, natural k) {                                              \
        return opgen::name(seed.value, k.value);                                                   \
    }                                                                                              \
    OPGEN_INLINE type name(in_lane own, natural seed, natural k) {                                 \
        return opgen::name(seed.value, k.value, own.lane);                                         \
    }
OPGEN_OF_SEEDS(u32, random_bits)
OPGEN_OF_SEEDS(float, random_uniform)
OPGEN_OF_SEEDS(double, random_uniform64)
OPGEN_OF_SEEDS(float, random_normal)
#undef OPGEN_OF_SEEDS
// NOLINTEND(bugprone-macro-parentheses)

} // namespace helpers
} // namespace opgen::overridable
