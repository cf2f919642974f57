// The functions of <math.h> for duals: as exp, expf and std::exp.
#pragma once

#include "dual.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses, cert-dcl58-cpp)
#define OPGEN_ALSO_IN_STD(name)                                                                    \
    namespace std {                                                                                \
    using opgen::duals::name;                                                                      \
    }

// `slope` is in terms of the argument, x, and the result, y.
#define OPGEN_SLOPE_OF(name, function, slope)                                                      \
    template <class C, int N, mode Mode>                                                           \
    OPGEN_INLINE dual<C, N, Mode> name(const dual<C, N, Mode> &a) {                                \
        const C x = a.value, y = function(x);                                                      \
        return {y, a.rise * C(slope)};                                                             \
    }
// For each of two arguments, x and w.
#define OPGEN_SLOPES_OF(name, function, by_x, by_w)                                                \
    OPGEN_OF_DUALS(name, using C = typename D::number;                                             \
                   const C x = a.value, w = b.value, y = function(x, w);                           \
                   return {y, a.rise * C(by_x) + b.rise * C(by_w)})
// The result is a plain number.
#define OPGEN_FLAT(name, function, ...)                                                            \
    template <class C, int N, mode Mode> OPGEN_INLINE auto name(const dual<C, N, Mode> &a) {       \
        return function(a.value);                                                                  \
    }

#define OPGEN_MATHS(DEFINE, name, ...)                                                             \
    namespace opgen::duals {                                                                       \
    DEFINE(name, ::name, __VA_ARGS__)                                                              \
    DEFINE(name##f, ::name##f, __VA_ARGS__)                                                        \
    }                                                                                              \
    OPGEN_ALSO_IN_STD(name)

namespace opgen::duals {

constexpr double ln_2 = 0.69314718055994531, ln_10 = 2.3025850929940457;
constexpr double two_over_root_pi = 1.1283791670955126;

template <class C> OPGEN_INLINE C sign_of(C x) {
    return x > 0 ? 1 : x < 0 ? -1 : x;
}

// Of the gradient of an extreme that is `y`, what goes to `x` and not to `other`.
template <class C> OPGEN_INLINE C share_of(C x, C other, C y) {
    if constexpr (OPGEN_ARCH != 0)
        return x == other ? C(0.5) : C(!(other == y));
    else // with no nested choice, for vectors
        return (other == y ? C(0) : C(1)) + (x == other ? C(0.5) : C(0));
}

} // namespace opgen::duals

// clang-format off
OPGEN_MATHS(OPGEN_SLOPE_OF, exp,   y)
OPGEN_MATHS(OPGEN_SLOPE_OF, exp2,  y * C(ln_2))
OPGEN_MATHS(OPGEN_SLOPE_OF, expm1, ::exp(x))
OPGEN_MATHS(OPGEN_SLOPE_OF, log,   reciprocal(x))
OPGEN_MATHS(OPGEN_SLOPE_OF, log2,  reciprocal(x) * C(1 / ln_2))
OPGEN_MATHS(OPGEN_SLOPE_OF, log10, reciprocal(x) * C(1 / ln_10))
OPGEN_MATHS(OPGEN_SLOPE_OF, log1p, reciprocal(1 + x))
OPGEN_MATHS(OPGEN_SLOPE_OF, sqrt,  reciprocal(2 * y))
OPGEN_MATHS(OPGEN_SLOPE_OF, cbrt,  reciprocal(3 * y * y))
OPGEN_MATHS(OPGEN_SLOPE_OF, sin,   ::cos(x))
OPGEN_MATHS(OPGEN_SLOPE_OF, cos,   -::sin(x))
OPGEN_MATHS(OPGEN_SLOPE_OF, tan,   1 + y * y)
OPGEN_MATHS(OPGEN_SLOPE_OF, asin,  opgen::rsqrt((1 - x) * (1 + x)))
OPGEN_MATHS(OPGEN_SLOPE_OF, acos,  -opgen::rsqrt((1 - x) * (1 + x)))
OPGEN_MATHS(OPGEN_SLOPE_OF, atan,  reciprocal(1 + x * x))
OPGEN_MATHS(OPGEN_SLOPE_OF, sinh,  ::cosh(x))
OPGEN_MATHS(OPGEN_SLOPE_OF, cosh,  ::sinh(x))
OPGEN_MATHS(OPGEN_SLOPE_OF, tanh,  (1 - y) * (1 + y))
OPGEN_MATHS(OPGEN_SLOPE_OF, asinh, reciprocal(::hypot(x, C(1))))
OPGEN_MATHS(OPGEN_SLOPE_OF, acosh, opgen::rsqrt(x - 1) * opgen::rsqrt(x + 1))
OPGEN_MATHS(OPGEN_SLOPE_OF, atanh, reciprocal((1 - x) * (1 + x)))
OPGEN_MATHS(OPGEN_SLOPE_OF, erf,   C(two_over_root_pi) * ::exp(-x * x))
OPGEN_MATHS(OPGEN_SLOPE_OF, erfc,  C(-two_over_root_pi) * ::exp(-x * x))
OPGEN_MATHS(OPGEN_SLOPE_OF, fabs,  sign_of(x))

OPGEN_MATHS(OPGEN_SLOPES_OF, pow,       w == 0 ? 0 : w * ::pow(x, w - 1),
                                        y == 0 || (x == 0 && w >= 0) ? 0 : y * ::log(x))
OPGEN_MATHS(OPGEN_SLOPES_OF, hypot,     x == 0 ? 0 : x / y, w == 0 ? 0 : w / y)
OPGEN_MATHS(OPGEN_SLOPES_OF, atan2,     w == 0 ? 0 : w / ::hypot(x, w) / ::hypot(x, w),
                                        x == 0 ? 0 : -x / ::hypot(x, w) / ::hypot(x, w))
OPGEN_MATHS(OPGEN_SLOPES_OF, fmin,      share_of(x, w, y), share_of(w, x, y))
OPGEN_MATHS(OPGEN_SLOPES_OF, fmax,      share_of(x, w, y), share_of(w, x, y))
OPGEN_MATHS(OPGEN_SLOPES_OF, fdim,      x == w ? 0.5f : x > w, x == w ? -0.5f : -int(x > w))
OPGEN_MATHS(OPGEN_SLOPES_OF, fmod,      1, -::rint((x - y) / w))
OPGEN_MATHS(OPGEN_SLOPES_OF, remainder, 1, -::rint((x - y) / w))
OPGEN_MATHS(OPGEN_SLOPES_OF, copysign,  sign_of(x) * sign_of(y), 0)
// clang-format on

OPGEN_MATHS(OPGEN_FLAT, floor, )
OPGEN_MATHS(OPGEN_FLAT, ceil, )
OPGEN_MATHS(OPGEN_FLAT, trunc, )
OPGEN_MATHS(OPGEN_FLAT, round, )
OPGEN_MATHS(OPGEN_FLAT, rint, )
OPGEN_MATHS(OPGEN_FLAT, nearbyint, )
OPGEN_MATHS(OPGEN_FLAT, lround, )
OPGEN_MATHS(OPGEN_FLAT, lrint, )

namespace opgen::duals {

OPGEN_SLOPE_OF(abs, ::fabs, sign_of(x))
OPGEN_SLOPE_OF(exp10, ::exp10, y *C(ln_10))
OPGEN_FLAT(isnan, ::isnan, )
OPGEN_FLAT(isinf, ::isinf, )
OPGEN_FLAT(isfinite, ::isfinite, )
OPGEN_FLAT(signbit, ::signbit, )

template <class A, class B, class E, class D = dual_of<A, B, E>>
OPGEN_INLINE D fma(const A &first, const B &second, const E &third) {
    const D a = first, b = second, c = third;
    return {::fma(a.value, b.value, c.value), a.rise * b.value + b.rise * a.value + c.rise};
}

template <class A, class B, class E, class D = dual_of<A, B, E>>
OPGEN_INLINE D fmaf(const A &a, const B &b, const E &c) {
    return duals::fma(a, b, c);
}

template <class X> OPGEN_INLINE dual_of<X> ldexp(const X &x, int power) {
    return {::ldexp(x.value, power), x.rise * ::ldexp(typename X::number(1), power)};
}

} // namespace opgen::duals

OPGEN_ALSO_IN_STD(abs)
OPGEN_ALSO_IN_STD(isnan)
OPGEN_ALSO_IN_STD(isinf)
OPGEN_ALSO_IN_STD(isfinite)
OPGEN_ALSO_IN_STD(signbit)
OPGEN_ALSO_IN_STD(fma)
OPGEN_ALSO_IN_STD(ldexp)
// NOLINTEND(bugprone-macro-parentheses, cert-dcl58-cpp)
