// The state of combine(mul). Groups of a parallel product can overflow or underflow where a loop
// would not, and a zero then gives NaN. So a float keeps its exponent apart.
#pragma once

#include "arguments.hpp"
#include "numeric.hpp"

namespace opgen {

// X is F, or a complex number of those.
template <class X, class F> struct scaled {
    X fraction;
    F exponent;
    using opgen_fields = fields<&scaled::fraction, &scaled::exponent>;

    scaled() = default;
    template <class Y,
              std::enable_if_t<std::is_convertible_v<Y, X> && !std::is_same_v<Y, scaled>, int> = 0>
    OPGEN_INLINE scaled(Y x, F earlier = -F(0)) {
        const bool is_subnormal = size_of(X(x)) < two_to(1 - bias);
        const X normal = is_subnormal ? X(x) * two_to(digits) : X(x);
        const int own = within_range(int(encode<F>(size_of(normal)) >> digits) - bias);
        fraction = normal * two_to(-own);
        exponent = earlier + F(is_subnormal ? own - digits : own);
    }

    // Real fractions are below 2, so one halving brings their product back.
    OPGEN_INLINE scaled operator*(const scaled &other) const {
        scaled both;
        both.fraction = fraction * other.fraction;
        both.exponent = exponent + other.exponent;
        if constexpr (!std::is_same_v<X, F>)
            return {both.fraction, both.exponent};
        const bool is_large = size_of(both.fraction) >= 2;
        both.fraction = is_large ? both.fraction * F(0.5) : both.fraction;
        both.exponent = is_large ? both.exponent + 1 : both.exponent;
        return both;
    }

    // The first product is exact unless the result is out of range, so it is rounded once.
    OPGEN_INLINE operator X() const {
        constexpr F most = 2 * (bias - 1);
        const int whole = int(exponent < -most ? -most : exponent > most ? most : exponent);
        return fraction * two_to(whole / 2) * two_to(whole - whole / 2);
    }

  private:
    static constexpr int digits = sizeof(F) == 4 ? 23 : 52, bias = sizeof(F) == 4 ? 127 : 1023;

    static OPGEN_INLINE int within_range(int power) {
        return power < 1 - bias ? 1 - bias : power > bias - 1 ? bias - 1 : power;
    }
    static OPGEN_INLINE F two_to(int power) { return decode<F>(bits_t<F>(power + bias) << digits); }
    static OPGEN_INLINE F size_of(F x) { return abs(x); }
    static OPGEN_INLINE F size_of(complex<F> z) { return abs(larger_part(z)); }
};

template <class X> struct product_of {
    using type = std::conditional_t<std::is_floating_point_v<X>, scaled<X, X>, X>;
};
template <class F> struct product_of<complex<F>> { using type = scaled<complex<F>, F>; };
template <class X> using product_t = typename product_of<X>::type;

// What `store` gets for a state.
template <class State> struct total_of { using type = State; };
template <class X, class F> struct total_of<scaled<X, F>> { using type = X; };
template <class State> using total_t = typename total_of<State>::type;

} // namespace opgen
