// opgen's own helpers, for duals.
#pragma once

#include "maths.hpp"

#include <opgen/kernel/scope.hpp>

namespace opgen::duals {

// clang-format off
OPGEN_SLOPE_OF(quick_reciprocal, opgen::quick_reciprocal, -y * y)
OPGEN_SLOPE_OF(quick_exp,        opgen::quick_exp,        y)
OPGEN_SLOPE_OF(normal_cdf,       opgen::normal_cdf,       normal_density(float(x)))
OPGEN_FLAT(shrink_factor,        opgen::shrink_factor, )

OPGEN_SLOPES_OF(min,       hoistable::min,   share_of(x, w, y), share_of(w, x, y))
OPGEN_SLOPES_OF(max,       hoistable::max,   share_of(x, w, y), share_of(w, x, y))
OPGEN_SLOPES_OF(floor_mod, opgen::floor_mod, 1, -opgen::floor_div(x, w))
// clang-format on

// The cube of the result may leave the range, though the slope does not.
template <class C, int N, mode Mode>
OPGEN_INLINE dual<C, N, Mode> rsqrt(const dual<C, N, Mode> &x) {
    const C y = opgen::rsqrt(x.value);
    return {y, x.rise * y * (C(-0.5) * y * y)};
}

template <class C, int N, mode Mode>
OPGEN_INLINE dual<C, N, Mode> quick_silu(const dual<C, N, Mode> &x) {
    const float gate = quick_sigmoid(float(x.value)), y = float(x.value) * gate;
    return {y, x.rise * C(gate + opgen::min(y, 800) * (1 - gate))};
}

// At a bound, x has all of the gradient.
template <class X, class L, class H, class D = dual_of<X, L, H>>
OPGEN_INLINE D clamp(const X &given, const L &lower, const H &upper) {
    const D x = given, low = lower, high = upper;
    const bool is_above = (x.value > high.value) | (low.value > high.value);
    const bool is_below = (x.value < low.value) & !is_above;
    return {hoistable::clamp(x.value, low.value, high.value),
            x.rise * ((is_above | is_below) ? 0 : 1) + low.rise * (is_below ? 1 : 0) +
                high.rise * (is_above ? 1 : 0)};
}

OPGEN_OF_DUALS(divide, return {opgen::divide(a.value, b.value), (a / b).rise})

template <class C, int N, mode Mode> OPGEN_INLINE bool is_negative(const dual<C, N, Mode> &x) {
    return x.value < 0;
}

template <class... X, std::enable_if_t<(is_dual<X> || ...), int> = 0>
OPGEN_INLINE int printf(const char *pattern, X... values) {
    return ::printf(pattern, value_of(values)...);
}

template <class A, class B, class = dual_of<A, B>>
OPGEN_INLINE auto floor_div(const A &a, const B &b) {
    return opgen::floor_div(value_of(a), value_of(b));
}

template <class U, class C, int N, mode Mode> OPGEN_INLINE auto convert(dual<C, N, Mode> x) {
    if constexpr (is_dual<U>)
        return x;
    else if constexpr (std::is_floating_point_v<compute_t<U>>)
        return dual<C, N, Mode>(C(opgen::convert<U>(x.value)), x.rise);
    else
        return opgen::convert<U>(x.value);
}

template <class U, class X, std::enable_if_t<is_dual<U> && is_number<X>, int> = 0>
OPGEN_INLINE U convert(X constant) {
    return constant;
}

template <class U> OPGEN_INLINE typename dual_of<U>::number highest() {
    return opgen::highest<typename U::number>();
}

template <class U> OPGEN_INLINE typename dual_of<U>::number lowest() {
    return opgen::lowest<typename U::number>();
}

template <class C, int N, mode Mode> OPGEN_INLINE i64 to_index(dual<C, N, Mode> at) {
    return opgen::to_index(at.value);
}

// A library shows each of these to its bodies, unless its headers have a function of that name.
// Were one found by its argument, it would stand in for theirs.
namespace with_sigmoid {
OPGEN_SLOPE_OF(sigmoid, overridable::sigmoid_of, y *overridable::sigmoid_of(-x))
}

namespace with_softplus {
OPGEN_SLOPE_OF(softplus, overridable::softplus_of, overridable::sigmoid_of(x))
}

namespace with_detach {
OPGEN_FLAT(detach, C, )
}

} // namespace opgen::duals

// For names that are qualified, or that have no argument to be found by.
// NOLINTBEGIN(misc-unused-using-decls)
namespace opgen {
using duals::abs, duals::clamp, duals::max, duals::min, duals::rsqrt;
using duals::convert, duals::highest, duals::lowest, duals::to_index;
using duals::divide, duals::floor_div, duals::floor_mod, duals::is_negative;
using duals::normal_cdf, duals::quick_exp, duals::quick_reciprocal, duals::quick_silu;
using duals::shrink_factor;
} // namespace opgen

namespace opgen_body {
using opgen::convert, opgen::highest, opgen::lowest;
}

using opgen::duals::printf;
OPGEN_ALSO_IN_STD(printf) // NOLINT(cert-dcl58-cpp)
// NOLINTEND(misc-unused-using-decls)
