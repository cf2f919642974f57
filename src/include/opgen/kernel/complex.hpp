// Complex numbers and their arithmetic. A body finds their functions by their arguments, so the
// names stay free for a list's own use.
#pragma once

#include "portable.hpp"

#include <math.h>

namespace opgen {
namespace complexes {

template <class X> using if_real = std::enable_if_t<std::is_arithmetic_v<X>, int>;

// NOLINTBEGIN(bugprone-macro-parentheses)
template <class F> struct complex {
    F re, im;

    complex() = default;
    template <class X, class Y = int, if_real<X> = 0, if_real<Y> = 0>
    OPGEN_INLINE constexpr complex(X re, Y im = 0) : re(F(re)), im(F(im)) {}
    template <class G> OPGEN_INLINE constexpr complex(const complex<G> &z) : complex(z.re, z.im) {}

    OPGEN_INLINE F real() const { return re; }
    OPGEN_INLINE F imag() const { return im; }

#define OPGEN_ASSIGNING(sign)                                                                      \
    template <class X> OPGEN_INLINE complex &operator sign##=(const X &x) {                        \
        return *this = *this sign x;                                                               \
    }
    OPGEN_ASSIGNING(+)
    OPGEN_ASSIGNING(-)
    OPGEN_ASSIGNING(*)
    OPGEN_ASSIGNING(/)
#undef OPGEN_ASSIGNING
};

template <class F> struct limits {
    static constexpr bool is_float = sizeof(F) == 4;
    static constexpr F epsilon = is_float ? 0x1p-23 : 0x1p-52;
    // Beyond these, a sum of two may overflow, or a half lose bits.
    static constexpr F huge = is_float ? 0x1p125 : 0x1p1021, tiny = is_float ? 0x1p-100 : 0x1p-960;
    static constexpr F largest_exponent = is_float ? 88 : 709;
};

template <class F> OPGEN_INLINE F larger_part(complex<F> z) {
    return ::fmax(::fabs(z.re), ::fabs(z.im));
}

// An even power of two that brings it away from the ends of the range.
template <class F> OPGEN_INLINE F scale_for(complex<F> z) {
    const F size = larger_part(z);
    return size > limits<F>::huge ? F(0.0625) : size < limits<F>::tiny ? F(0x1p60) : F(1);
}

// By Smith's ratio, so that no square overflows.
template <class F> OPGEN_INLINE complex<F> quotient(complex<F> a, complex<F> b) {
    const F above = scale_for(a), below = scale_for(b), undone = below / above;
    const bool turns = ::fabs(b.im) > ::fabs(b.re); // both, by a quarter
    const F x = (turns ? a.im : a.re) * above, y = (turns ? -a.re : a.im) * above;
    const F major = (turns ? b.im : b.re) * below, minor = (turns ? -b.re : b.im) * below;
    const F ratio = major == 0 ? minor : minor / major,
            divisor = major == 0 ? 0 : major + minor * ratio;
    return {(x + y * ratio) / divisor * undone, (y - x * ratio) / divisor * undone};
}

// GCC 12 would fuse a vector of these with the alternating sums, even under -ffp-contract=off.
template <class F> OPGEN_INLINE F unfused(F product) {
#if __GNUC__ == 12 && !defined __CUDACC__
    return __builtin_assoc_barrier(product);
#else
    return product;
#endif
}

template <class F> OPGEN_INLINE complex<F> product(complex<F> a, complex<F> b) {
    return {unfused(a.re * b.re) - unfused(a.im * b.im),
            unfused(a.re * b.im) + unfused(a.im * b.re)};
}

// A real operand has no imaginary part, and so makes no NaN of an infinite one.
#define OPGEN_OPERATOR(Result, sign, of_both, of_left, of_right)                                   \
    template <class F, class G, class R = decltype(F() + G())>                                     \
    OPGEN_INLINE Result operator sign(complex<F> left, complex<G> right) {                         \
        const complex<R> a = left, b = right;                                                      \
        return of_both;                                                                            \
    }                                                                                              \
    template <class F, class X, if_real<X> = 0, class R = decltype(F() + X())>                     \
    OPGEN_INLINE Result operator sign(complex<F> a, X right) {                                     \
        const R b = R(right);                                                                      \
        return of_left;                                                                            \
    }                                                                                              \
    template <class X, class F, if_real<X> = 0, class R = decltype(F() + X())>                     \
    OPGEN_INLINE Result operator sign(X left, complex<F> b) {                                      \
        const R a = R(left);                                                                       \
        return of_right;                                                                           \
    }
OPGEN_OPERATOR(complex<R>, +, complex<R>(a.re + b.re, a.im + b.im), complex<R>(a.re + b, a.im),
               complex<R>(a + b.re, b.im))
OPGEN_OPERATOR(complex<R>, -, complex<R>(a.re - b.re, a.im - b.im), complex<R>(a.re - b, a.im),
               complex<R>(a - b.re, -b.im))
OPGEN_OPERATOR(complex<R>, *, complexes::product(a, b), complex<R>(a.re *b, a.im *b),
               complex<R>(a *b.re, a *b.im))
OPGEN_OPERATOR(complex<R>, /, quotient(a, b), complex<R>(a.re / b, a.im / b), quotient<R>(a, b))
OPGEN_OPERATOR(bool, ==, a.re == b.re && a.im == b.im, a.re == b && a.im == 0, b == a)
OPGEN_OPERATOR(bool, !=, !(a == b), !(a == b), !(a == b))
#undef OPGEN_OPERATOR
// NOLINTEND(bugprone-macro-parentheses)

template <class F> OPGEN_INLINE complex<F> operator+(complex<F> z) {
    return z;
}
template <class F> OPGEN_INLINE complex<F> operator-(complex<F> z) {
    return {-z.re, -z.im};
}
template <class F> OPGEN_INLINE complex<F> conj(complex<F> z) {
    return {z.re, -z.im};
}
template <class F> OPGEN_INLINE F real(complex<F> z) {
    return z.re;
}
template <class F> OPGEN_INLINE F imag(complex<F> z) {
    return z.im;
}
template <class F> OPGEN_INLINE F abs(complex<F> z) {
    return ::hypot(z.re, z.im);
}
template <class F> OPGEN_INLINE F arg(complex<F> z) {
    return ::atan2(z.im, z.re);
}
template <class F> OPGEN_INLINE F norm(complex<F> z) {
    return z.re * z.re + z.im * z.im;
}

} // namespace complexes

using complexes::complex;
using c64 = complex<float>;
using c128 = complex<double>;

template <class X> constexpr bool is_complex = false;
template <class F> constexpr bool is_complex<complex<F>> = true;

} // namespace opgen
