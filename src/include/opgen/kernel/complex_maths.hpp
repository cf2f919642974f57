// The functions of complex numbers. Branch cuts, zeros, infinities and NaNs are as in C.
#pragma once

#include "complex.hpp"

namespace opgen::complexes {

template <class F> constexpr F ln_2 = F(0.693147180559945309);
template <class F> constexpr F half_pi = F(1.57079632679489662);

template <class F> OPGEN_INLINE bool isnan(complex<F> z) {
    return ::isnan(z.re) || ::isnan(z.im);
}
template <class F> OPGEN_INLINE bool isinf(complex<F> z) {
    return ::isinf(z.re) || ::isinf(z.im);
}
template <class F> OPGEN_INLINE bool isfinite(complex<F> z) {
    return ::isfinite(z.re) && ::isfinite(z.im);
}

template <class F> OPGEN_INLINE complex<F> times_i(complex<F> z) {
    return {-z.im, z.re};
}
template <class F> OPGEN_INLINE complex<F> over_i(complex<F> z) {
    return {z.im, -z.re};
}

// ---- Exponentials, logarithms and roots ---------------------------------------------------------

// exp(x) * z, for parts of at most 1. The product may be finite though exp(x) is not.
template <class F> OPGEN_INLINE complex<F> exp_times(F x, complex<F> z) {
    constexpr F most = limits<F>::largest_exponent;
    const F first = ::exp(x > 2 * most ? x / 4 : x > most ? x / 2 : x);
    const F second = x > most ? first : 1, others = x > 2 * most ? first : 1;
    return z * first * second * others * others;
}

template <class F> OPGEN_INLINE complex<F> exp(complex<F> z) {
    if (::isinf(z.re) && !::isfinite(z.im))
        return z.re > 0 ? complex<F>(z.re, NAN) : complex<F>(0, ::copysign(F(0), z.im));
    const complex<F> w = exp_times(z.re, complex<F>(::cos(z.im), ::sin(z.im)));
    return {w.re, z.im == 0 ? z.im : w.im};
}

template <class F> OPGEN_INLINE complex<F> expm1(complex<F> z) {
    if (!(::fabs(z.re) < 1))
        return exp(z) - 1;
    const F half = ::sin(z.im / 2);
    return {::expm1(z.re) * ::cos(z.im) - 2 * half * half, ::exp(z.re) * ::sin(z.im)};
}

// Near the unit circle, the logarithm of a rounded magnitude would have few bits left.
template <class F> OPGEN_INLINE F log_of_abs(complex<F> z) {
    const F scale = scale_for(z), size = abs(z * scale);
    const F major = larger_part(z), minor = ::fmin(::fabs(z.re), ::fabs(z.im));
    if (size > F(0.75) && size < F(1.5))
        return ::log1p((major - 1) * (major + 1) + minor * minor) / 2;
    return ::log(size) + (scale < 1 ? 4 : scale > 1 ? -60 : 0) * ln_2<F>;
}

template <class F> OPGEN_INLINE complex<F> log(complex<F> z) {
    return {log_of_abs(z), arg(z)};
}
template <class F> OPGEN_INLINE complex<F> log2(complex<F> z) {
    return log(z) / ln_2<F>;
}
template <class F> OPGEN_INLINE complex<F> log10(complex<F> z) {
    return log(z) / F(2.30258509299404568);
}

template <class F> OPGEN_INLINE complex<F> log1p(complex<F> z) {
    if (!(norm(z) < F(0.25)))
        return log(z + 1);
    return {::log1p(z.re * (2 + z.re) + z.im * z.im) / 2, arg(z + 1)};
}

template <class F> OPGEN_INLINE complex<F> sqrt(complex<F> z) {
    if (::isinf(z.im))
        return {INFINITY, z.im};
    const F scale = scale_for(z), undone = scale < 1 ? 4 : scale > 1 ? F(0x1p-30) : 1;
    const F major = ::sqrt((::fabs(z.re) * scale + abs(z * scale)) / 2) * undone;
    const F minor = major == 0 ? 0 : ::fabs(z.im) / (2 * major);
    return {z.re < 0 ? minor : major, ::copysign(z.re < 0 ? major : minor, z.im)};
}

template <class F, class X> OPGEN_INLINE auto pow(complex<F> z, X power) -> decltype(z * power) {
    if (power == 0 || (z == 0 && complex<double>(power).re > 0))
        return power == 0 ? 1 : 0;
    return exp(log(decltype(z * power)(z)) * power);
}

template <class X, class F, if_real<X> = 0> OPGEN_INLINE auto pow(X x, complex<F> power) {
    return pow(decltype(x * power)(x), power);
}

// ---- Hyperbolic and circular functions ----------------------------------------------------------

template <bool IsSine, class F> OPGEN_INLINE complex<F> hyperbolic(complex<F> z) {
    const F c = ::cos(z.im), s = ::sin(z.im), sign = ::copysign(F(1), z.re);
    const bool is_large = ::fabs(z.re) > limits<F>::largest_exponent;
    const F odd = is_large ? sign / 2 : ::sinh(z.re), even = is_large ? F(0.5) : ::cosh(z.re);
    const complex<F> unit = {(IsSine ? odd : even) * c, (IsSine ? even : odd) * s};
    const complex<F> w = is_large ? exp_times(::fabs(z.re), unit) : unit;
    // Where a factor is NaN, a zero or an infinity beside it may still settle a part.
    const F settled = ::isinf(z.re) ? ::fabs(z.re) : IsSine && z.re == 0 ? z.re : w.re;
    const bool is_real = z.im == 0 || (!IsSine && z.re == 0);
    const F zero = IsSine ? z.im : ::copysign(F(0), s) * sign;
    return {::isfinite(z.im) ? w.re : settled, is_real ? zero : w.im};
}

template <class F> OPGEN_INLINE complex<F> sinh(complex<F> z) {
    return hyperbolic<true>(z);
}
template <class F> OPGEN_INLINE complex<F> cosh(complex<F> z) {
    return hyperbolic<false>(z);
}

// By Kahan's formula, in which nothing cancels.
template <class F> OPGEN_INLINE complex<F> tanh(complex<F> z) {
    const F t = ::tan(z.im), b = 1 + t * t, s = ::sinh(z.re), divisor = 1 + b * s * s;
    if (::fabs(z.re) > (limits<F>::is_float ? 11 : 22)) {
        if (!::isfinite(z.im))
            return ::isinf(z.re) ? complex<F>(::copysign(F(1), z.re), ::copysign(F(0), z.im))
                                 : complex<F>(t, t);
        const F small = ::exp(-::fabs(z.re));
        return {::copysign(F(1), z.re), 4 * t / b * small * small};
    }
    return {z.re == 0 ? z.re : b * ::sqrt(1 + s * s) * s / divisor, z.im == 0 ? z.im : t / divisor};
}

template <class F> OPGEN_INLINE complex<F> sin(complex<F> z) {
    return over_i(sinh(times_i(z)));
}
template <class F> OPGEN_INLINE complex<F> cos(complex<F> z) {
    return cosh(times_i(z));
}
template <class F> OPGEN_INLINE complex<F> tan(complex<F> z) {
    return over_i(tanh(times_i(z)));
}

// ---- Their inverses -----------------------------------------------------------------------------

// Beside it, 1 is nothing.
template <class F> OPGEN_INLINE bool is_vast(complex<F> z) {
    return larger_part(z) > 1 / limits<F>::epsilon;
}

// The imaginary part of asin(z), from the roots of 1 - z and 1 + z.
template <class F> OPGEN_INLINE F rise_of(complex<F> z, complex<F> below, complex<F> above) {
    const F size =
        is_vast(z) ? log_of_abs(z) + ln_2<F> : ::asinh(below.re * above.im - below.im * above.re);
    return ::copysign(size, z.im);
}

template <class F> OPGEN_INLINE complex<F> asin(complex<F> z) {
    const complex<F> below = sqrt(1 - z), above = sqrt(1 + z);
    const F run = is_vast(z) ? ::fabs(z.im) : below.re * above.re - below.im * above.im;
    return {z.re == 0 ? z.re : ::atan2(z.re, run), rise_of(z, below, above)};
}

template <class F> OPGEN_INLINE complex<F> acos(complex<F> z) {
    const complex<F> below = sqrt(1 - z), above = sqrt(1 + z);
    const F angle = is_vast(z) ? ::atan2(::fabs(z.im), z.re) : 2 * ::atan2(below.re, above.re);
    return {z.re == 0 ? half_pi<F> : angle, -rise_of(z, below, above)};
}

template <class F> OPGEN_INLINE complex<F> atanh(complex<F> z) {
    const F x = ::fabs(z.re), y = ::fabs(z.im);
    F size = ::log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
    F angle = ::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2;
    if (is_vast(z)) {
        size = isinf(z) ? 0 : (1 / complex<F>(x, y)).re;
        angle = ::isinf(y) || !isnan(z) ? half_pi<F> : F(NAN);
    } else if (x == 1 && y < limits<F>::epsilon) {
        size = (ln_2<F> - ::log(y)) / 2;
    }
    return {x == 0 ? z.re : ::copysign(size, z.re), ::copysign(angle, z.im)};
}

template <class F> OPGEN_INLINE complex<F> acosh(complex<F> z) {
    const complex<F> w = acos(z);
    return {::fabs(w.im), ::copysign(w.re, z.im)};
}

template <class F> OPGEN_INLINE complex<F> asinh(complex<F> z) {
    return over_i(asin(times_i(z)));
}
template <class F> OPGEN_INLINE complex<F> atan(complex<F> z) {
    return over_i(atanh(times_i(z)));
}

} // namespace opgen::complexes
