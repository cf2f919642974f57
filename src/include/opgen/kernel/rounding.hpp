// A body holds an output of a storage format as a float. A wider value would be rounded twice, on
// its way in and on its way out, so generated code assigns it as in `rounding<f16>(y) = x`.
#pragma once

#include "storage.hpp"

namespace opgen {

// The float nearest to x, or its neighbour if S would round that otherwise than x.
template <class S, class X> OPGEN_INLINE compute_t<S> on_the_way_to(const X &x) {
    if constexpr (is_narrow<S> && std::is_arithmetic_v<X> && !std::is_same_v<X, float>) {
        const float near = float(x), odd = rounded_to_odd(x);
        return encode<S>(near) == encode<S>(odd) ? near : odd;
    } else {
        return compute_t<S>(x);
    }
}

template <class S> struct rounded_output {
    float &fragment;

    OPGEN_INLINE explicit rounded_output(float &fragment) : fragment(fragment) {}
    rounded_output(const rounded_output &) = delete;
    void operator=(const rounded_output &) = delete;

    // NOLINTBEGIN(misc-unconventional-assign-operator): each gives what a float's own would
    OPGEN_INLINE float &operator=(float x) && { return fragment = x; }
    template <class X, std::enable_if_t<std::is_arithmetic_v<X>, int> = 0>
    OPGEN_INLINE float &operator=(X x) && {
        return fragment = on_the_way_to<S>(x);
    }
    // NOLINTEND(misc-unconventional-assign-operator)
    template <class X> OPGEN_INLINE float &operator+=(const X &x) && {
        return fragment = on_the_way_to<S>(fragment + x);
    }
    template <class X> OPGEN_INLINE float &operator-=(const X &x) && {
        return fragment = on_the_way_to<S>(fragment - x);
    }
    template <class X> OPGEN_INLINE float &operator*=(const X &x) && {
        return fragment = on_the_way_to<S>(fragment * x);
    }
    template <class X> OPGEN_INLINE float &operator/=(const X &x) && {
        return fragment = on_the_way_to<S>(fragment / x);
    }
};

// Anything but a float, such as a local of the output's name, is left as it is.
template <class S, class Fragment> OPGEN_INLINE decltype(auto) rounding(Fragment &fragment) {
    if constexpr (is_narrow<S> && std::is_same_v<Fragment, float>)
        return rounded_output<S>(fragment);
    else
        return fragment;
}

} // namespace opgen
