// The helpers that bodies call. Each gives the same answer on both back ends, and none traps.
#pragma once

#include "storage.hpp"

#include <math.h>

namespace opgen {

// ---- Ranges and conversions ---------------------------------------------------------------------

template <class U> OPGEN_INLINE compute_t<U> highest() {
    if constexpr (is_narrow<U>)
        return decode<U>(format_t<U>::highest);
    else if constexpr (std::is_floating_point_v<U>)
        return U(bit_cast<float>(0x7F800000));
    else
        return U(~u64(0) >> (64 - 8 * sizeof(U) + std::is_signed_v<U>));
}

template <class U> OPGEN_INLINE compute_t<U> lowest() {
    if constexpr (std::is_floating_point_v<compute_t<U>>)
        return -highest<U>();
    else if constexpr (std::is_signed_v<U>)
        return U(-highest<U>() - 1);
    else
        return U(0);
}

template <class X> OPGEN_INLINE bool is_negative(X x) {
    if constexpr (std::is_signed_v<X>)
        return x < 0;
    else
        return false;
}

template <class F> OPGEN_INLINE bool is_nan(F x) {
    return x != x; // NOLINT(misc-redundant-expression)
}

// By value: C++ would make -1 larger than 1u.
template <class A, class B> OPGEN_INLINE bool integer_less(A a, B b) {
    using C = std::common_type_t<A, B>;
    if constexpr (std::is_signed_v<C> || std::is_signed_v<A> == std::is_signed_v<B>)
        return C(a) < C(b);
    else
        return is_negative(a) || (!is_negative(b) && C(a) < C(b));
}

template <class U, class X> OPGEN_INLINE compute_t<U> convert(X from) {
    const auto x = widen(from);
    using W = compute_t<X>;
    if constexpr (is_narrow<U>)
        return decode<U>(encode<U>(rounded_to_odd(x)));
    else if constexpr (std::is_same_v<W, bool>) // which GCC 12 vectorises, unlike a cast
        return x ? U(1) : U(0);
    else if constexpr (std::is_floating_point_v<U> || std::is_same_v<U, bool> || is_complex<U>)
        return U(x);
    else if constexpr (std::is_integral_v<W>)
        return integer_less(x, lowest<U>())    ? lowest<U>()
               : integer_less(highest<U>(), x) ? highest<U>()
                                               : U(x);
    else // as a float, highest<U>() may round up, to a value that U cannot hold
        return x >= W(highest<U>()) ? highest<U>()
               : x > W(lowest<U>()) ? U(x)
               : is_nan(x)          ? U(0)
                                    : lowest<U>();
}

// Hides where an integer came from. nvcc has no -fwrapv, and would simplify `x + 1 > x` to true.
template <class X> OPGEN_INLINE X wrapped(X x) {
#if OPGEN_ARCH
    if constexpr (std::is_integral_v<X> && sizeof(X) == 4)
        asm("" : "+r"(x));
    else if constexpr (std::is_integral_v<X> && sizeof(X) == 8)
        asm("" : "+l"(x));
#endif
    return x;
}

// ---- Minimum and maximum ------------------------------------------------------------------------

template <class A, class B> using common_t = std::common_type_t<compute_t<A>, compute_t<B>>;

template <bool Larger, class F> OPGEN_INLINE F float_extreme(F a, F b) {
#if OPGEN_ARCH >= 800
    if constexpr (std::is_same_v<F, float>) {
        if constexpr (Larger)
            asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
        else
            asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
        return a;
    } else
#endif
    {
#if OPGEN_ARCH
        // Equal values differ at most in the sign of a zero.
        const auto x = encode<F>(a), y = encode<F>(b);
        const F tie = decode<F>(Larger ? x & y : x | y);
        const bool first = (Larger ? a > b : a < b) | is_nan(a);
        return a == b ? tie : first ? a : b;
#else
        if (__builtin_constant_p(b) && (b < 0 || b > 0))
            return (Larger ? b > a : b < a) ? b : a;
        // Each is one instruction. They differ where there are two zeros, or a NaN, whose bits then
        // survive the `or`. The larger is negative only if both are.
        const auto x = encode<F>((Larger ? a > b : a < b) ? a : b);
        const auto y = encode<F>((Larger ? b > a : b < a) ? b : a);
        const auto allowed = (encode<F>(a) & encode<F>(b)) | ~encode<F>(-0.0);
        return decode<F>(Larger ? (x | y) & allowed : x | y);
#endif
    }
}

template <class A, class B, class C = common_t<A, B>> OPGEN_INLINE auto min(A a, B b) {
    static_assert(!is_complex<C>, "complex numbers have no order");
    if constexpr (std::is_floating_point_v<C>) {
        return float_extreme<false>(C(widen(a)), C(widen(b)));
    } else {
        // The smaller of a signed and an unsigned number always fits the signed type.
        using R = std::conditional_t<std::is_signed_v<A> || std::is_signed_v<B>,
                                     std::make_signed_t<bits_t<C>>, C>;
        return integer_less(b, a) ? R(b) : R(a);
    }
}

template <class A, class B, class C = common_t<A, B>> OPGEN_INLINE auto max(A a, B b) {
    static_assert(!is_complex<C>, "complex numbers have no order");
    if constexpr (std::is_floating_point_v<C>)
        return float_extreme<true>(C(widen(a)), C(widen(b)));
    else
        return integer_less(a, b) ? C(b) : C(a);
}

template <class X, class L, class H, class = common_t<X, common_t<L, H>>>
OPGEN_INLINE auto clamp(X x, L low, H high) {
    return opgen::min(opgen::max(x, low), high);
}

// ---- Division and shifts, as in NumPy -----------------------------------------------------------

template <class Q, class R = Q> struct division {
    Q quotient;
    R remainder;
};

template <class F> OPGEN_INLINE division<F> floor_divide_floats(F a, F b) {
    F remainder = ::fmod(a, b);
    if (b == 0)
        return {a / b, remainder};
    F quotient = (a - remainder) / b;
    if (remainder != 0 && (b < 0) != (remainder < 0)) {
        remainder += b;
        quotient -= 1;
    }
    const F whole = ::floor(quotient); // the division above may have rounded to just below it
    return {quotient == 0 ? ::copysign(F(0), a / b) : whole + F(quotient - whole > F(0.5)),
            remainder == 0 ? ::copysign(F(0), b) : remainder};
}

// On magnitudes, where nothing overflows, so that one routine serves every mix of signs.
template <class Q, class R, class A, class B>
OPGEN_INLINE division<Q, R> floor_divide_integers(A a, B b) {
    using U = unsigned_of<(sizeof(A) > 4 || sizeof(B) > 4) ? 8 : 4>;
    if (b == B(0))
        return {Q(0), R(0)};
    const U top = is_negative(a) ? 0 - U(a) : U(a), bottom = is_negative(b) ? 0 - U(b) : U(b);
    const bool opposite = is_negative(a) != is_negative(b);
    U quotient = top / bottom, remainder = top - quotient * bottom;
    if (opposite && remainder != 0) {
        quotient += 1;
        remainder = bottom - remainder;
    }
    return {Q(opposite ? 0 - u64(quotient) : quotient),
            R(is_negative(b) ? 0 - u64(remainder) : remainder)};
}

template <class A, class B> OPGEN_INLINE auto floor_divide(A a, B b) {
    using C = common_t<A, B>;
    if constexpr (std::is_floating_point_v<C>)
        return floor_divide_floats(C(widen(a)), C(widen(b)));
    else if constexpr (std::is_signed_v<C> || (std::is_unsigned_v<A> && std::is_unsigned_v<B>))
        return floor_divide_integers<C, C>(a, b);
    else // C++ would lose the sign. A remainder lies between zero and b, so b's sign decides.
        return floor_divide_integers<
            std::conditional_t<std::is_unsigned_v<A> && sizeof(A) == 8, u64, i64>,
            std::conditional_t<std::is_signed_v<B>, std::make_signed_t<C>, C>>(a, b);
}

template <class A, class B, class = common_t<A, B>> OPGEN_INLINE auto floor_div(A a, B b) {
    return floor_divide(a, b).quotient;
}

template <class A, class B, class = common_t<A, B>> OPGEN_INLINE auto floor_mod(A a, B b) {
    return floor_divide(a, b).remainder;
}

// As wide as the wider operand, and signed as the value is.
template <class A, class B, class U = unsigned_of<(sizeof(A) > sizeof(B) ? sizeof(A) : sizeof(B))>>
using shifted_t = std::conditional_t<std::is_signed_v<A>, std::make_signed_t<U>, U>;

template <class A, class B> OPGEN_INLINE shifted_t<A, B> shift_left(A value, B count) {
    static_assert(std::is_integral_v<A> && std::is_integral_v<B>, "only integers shift");
    using R = shifted_t<A, B>;
    return u64(count) < 8 * sizeof(R) ? R(u64(value) << count) : R(0);
}

template <class A, class B> OPGEN_INLINE shifted_t<A, B> shift_right(A value, B count) {
    static_assert(std::is_integral_v<A> && std::is_integral_v<B>, "only integers shift");
    using R = shifted_t<A, B>;
    return u64(count) < 8 * sizeof(R) ? R(R(value) >> count) : R(is_negative(value) ? -1 : 0);
}

// ---- Maths that one back end lacks, or lacks for some type --------------------------------------

template <class X> OPGEN_INLINE compute_t<X> abs(X x) {
    if constexpr (std::is_floating_point_v<compute_t<X>>)
        return ::fabs(widen(x));
    else
        return is_negative(x) ? X(0 - u64(x)) : x;
}

template <class X, class = compute_t<X>> OPGEN_INLINE auto rsqrt(X x) {
    using F = std::conditional_t<std::is_same_v<compute_t<X>, float>, float, double>;
#if OPGEN_ARCH
    return ::rsqrt(F(widen(x)));
#else
    return 1 / ::sqrt(F(widen(x)));
#endif
}

// On a GPU it is one instruction, may be an ulp off, and takes subnormal numbers for zero.
OPGEN_INLINE float quick_reciprocal(float x) {
#if OPGEN_ARCH
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return 1 / x;
#endif
}

// A power of two that brings a magnitude down to less than 4. Below 2 it is 1.
template <class F> OPGEN_INLINE F shrink_factor(F magnitude) {
    constexpr bits_t<F> step = bits_t<F>(1) << (sizeof(F) == 4 ? 23 : 52);
    const bits_t<F> one = encode<F>(1), power = encode<F>(magnitude) & encode<F>(highest<F>());
    return decode<F>(2 * one - clamp(power, one, 2 * one - step));
}

// a / b. Where b is the same for many elements, a GPU divides once, and corrects each product with
// the reciprocal. That rounds as a division does, if b and the result are normal numbers.
template <class A, class B, class F = common_t<A, B>> OPGEN_INLINE F divide(A a, B b) {
    if constexpr (OPGEN_ARCH != 0 && std::is_same_v<F, float>) {
        const float reciprocal = 1 / float(b), guess = float(a) * reciprocal;
        const float finite = reciprocal == 0 ? 0 : float(b);
        return ::fmaf(-::fmaf(guess, finite, -float(a)), reciprocal, guess);
    } else {
        return F(a) / F(b);
    }
}

// Whether fmaf is an instruction, and not a call.
OPGEN_INLINE bool has_fma() {
#ifdef OPGEN_IN_CPU_LOOPS
    return cpu::can_fuse();
#else
    return OPGEN_ARCH != 0;
#endif
}

// The terms start with the highest power's.
template <class... Lower> OPGEN_INLINE float polynomial(float x, float sum, Lower... term) {
    return ((sum = ::fmaf(sum, x, term)), ...);
}

// Added to a number, it leaves the nearest whole one in the sum's lowest bits, as an exponent.
constexpr float to_exponent = 0x1.8p23f + 127;

OPGEN_INLINE float power_from(float sum) {
    return bit_cast<float>(bit_cast<u32>(sum) << 23);
}

// It may be 2 + 1.2 |x| ulps off, and may give zero for a subnormal. On a GPU it is two
// instructions.
OPGEN_INLINE float quick_exp(float x) {
    constexpr float log2_e = 1.44269504f;
#if OPGEN_ARCH
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x * log2_e));
    return x;
#else
    if (!has_fma()) // the vector expf may be 3 ulps off
        return float(::exp(double(x)));
    const float above = -87.8f > x ? -87.8f : x, within = 88.9f < above ? 88.9f : above;
    const float whole = ::fmaf(within, log2_e, -0.49999997f) + to_exponent;
    const float part = ::fmaf(within, log2_e, to_exponent - whole); // from 0 to 1
    return power_from(whole) * polynomial(part, 0.000216129163f, 0.00124678458f, 0.00967545155f,
                                          0.0554852821f, 0.240229309f, 0.693147063f, 1.0f);
#endif
}

// On a GPU it may be 4e-7 off near 1, and 3 ulps elsewhere. With no branch, lanes can share it.
OPGEN_INLINE float quick_log(float x) {
#if OPGEN_ARCH
    return __logf(x);
#else
    return ::logf(x);
#endif
}

// On a GPU it is about as far off as quick_exp, and the scale keeps a subnormal result.
OPGEN_INLINE float quick_sigmoid(float x) {
#if OPGEN_ARCH
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(::fmaf(x, -1.44269504f, -16)));
    return quick_reciprocal(x + 0x1p-16f) * 0x1p-16f;
#else
    const float small = ::exp(-abs(x));
    return (x < 0 ? small : 1) / (1 + small);
#endif
}

OPGEN_INLINE float quick_silu(float x) {
    return x * quick_sigmoid(x);
}

} // namespace opgen
