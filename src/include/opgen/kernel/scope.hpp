// The names that a body sees. Declared in the bodies' own namespace, they hide CUDA's global min
// and max, which drop NaN; a using-directive would leave those to win overload resolution.
#pragma once

#include "arguments.hpp"
#include "atomic.hpp"
#include "collectives.hpp"
#include "complex_maths.hpp"
#include "folded.hpp"
#include "hoistable.hpp"
#include "normal.hpp"
#include "overridable.hpp"
#include "product.hpp"
#include "rounding.hpp"
#include "updates.hpp"

#include <stdio.h>

namespace opgen {

template <class S, class... Listed>
constexpr bool is_one_of = (std::is_same_v<canonical_t<S>, Listed> || ...);

template <class S, class... Listed> using if_one_of = std::enable_if_t<is_one_of<S, Listed...>>;

template <class... Listed> struct set_of : Listed... {};
template <class X, class Set> using if_among = std::enable_if_t<std::is_base_of_v<X, Set>>;

// X, but only once `Later` is known. Until then the compiler passes no judgement on its uses.
template <class X, class Later> using later_t = std::conditional_t<sizeof(Later *) != 0, X, void>;

template <class X>
constexpr bool is_fit_struct =
    (std::is_class_v<X> ||
     std::is_union_v<X>)&&std::is_trivially_copyable_v<X> &&std::is_default_constructible_v<X> &&
    alignof(X) <= 64;

template <class S> struct unlisted_type {
    static_assert(!std::is_same_v<S, S>,
                  "the operator's entry does not list this type or combination");
};

template <class F, class... T>
constexpr bool any_is_made_of = ((std::is_same_v<T, F> || std::is_same_v<T, complex<F>>) || ...);

template <class... T>
using literal_t =
    std::conditional_t<any_is_made_of<float, T...> && !any_is_made_of<double, T...>, float, double>;

} // namespace opgen

namespace opgen_body {

// NOLINTBEGIN(misc-unused-using-decls)
#define OPGEN_TYPE(constant, name, class_, ...)                                                    \
    OPGEN_IF_##class_(using opgen::name;, using opgen::name;)
#include <opgen/types.def>

using opgen::abs, opgen::clamp, opgen::max, opgen::min, opgen::rsqrt;
using opgen::convert, opgen::highest, opgen::lowest, opgen::wrapped;
using opgen::floor_div, opgen::floor_mod, opgen::shift_left, opgen::shift_right;
// NOLINTEND(misc-unused-using-decls)

using namespace opgen::overridable::helpers;

using half = f16;
using bfloat16 = bf16;

} // namespace opgen_body
