// A number that carries its slopes. A body that is compiled with these for its T differentiates
// itself, through whatever branches, loops and templates it has. Nothing converts one to a float,
// so no gradient can be lost unnoticed.
#pragma once

#include <opgen/kernel/numeric.hpp>
#include <opgen/kernel/small_arrays.hpp>

#include <limits>

namespace opgen::duals {

enum class mode {
    fast,     // zero times infinity is NaN, so whoever meets one must try again
    nan_safe, // a zero factor gives zero
    exact,    // and nothing is fused, so that a value is the same in every pass over a row
};

// A zero factor gives zero, even against an infinity.
template <class C> OPGEN_INLINE C nan_safe_product(C a, C b) {
#if OPGEN_ARCH
    return a == 0 ? a : b == 0 ? b : a * b;
#else // GCC 12 cannot vectorise nested choices, if one of them is the same for every element
    const auto kept_by = [](C x) { return bits_t<C>(0) - (x != 0); };
    return decode<C>(encode<C>(a * b) & ((kept_by(a) & kept_by(b)) | encode<C>(-0.0)));
#endif
}

// Once a body is inlined, `is_live` is mostly known, and a dead slope then costs nothing.
template <class C> struct slope {
    C size = C(-0.0);    // which a compiler may leave out of a sum, unlike +0
    int is_live = false; // a bool that is not known would cost a GPU several instructions more

    OPGEN_INLINE C value() const { return OPGEN_ARCH ? (is_live ? size : 0) : size + 0; }
    OPGEN_INLINE slope operator+(const slope &other) const {
        return {size + other.size, is_live | other.is_live};
    }
    template <mode Mode = mode::nan_safe> OPGEN_INLINE slope times(C factor) const {
        const C product = Mode == mode::fast ? factor * size : nan_safe_product(factor, size);
        return may_be_live() ? slope{product, true} : slope();
    }

  private:
    // A vector loop would rather multiply a dead slope's zero than carry the flag.
    OPGEN_INLINE bool may_be_live() const {
#if OPGEN_ARCH
        return is_live;
#else
        return !__builtin_constant_p(is_live) || is_live;
#endif
    }
};

// One in each direction.
template <class C, mode Mode, class Directions> struct slopes;

template <class C, mode Mode, int... D> struct slopes<C, Mode, std::integer_sequence<int, D...>> {
    slope<C> in[sizeof...(D)];

    OPGEN_INLINE slopes operator+(const slopes &other) const { return {{in[D] + other.in[D]...}}; }
    OPGEN_INLINE slopes operator*(C factor) const {
        return {{in[D].template times<Mode>(factor)...}};
    }
    OPGEN_INLINE slopes operator-() const { return {{in[D].template times<mode::fast>(-1)...}}; }
};

template <class X, class = void> constexpr bool is_number = false;
template <class X> constexpr bool is_number<X, std::void_t<compute_t<X>>> = true;

template <class C, int Directions, mode Mode> struct dual {
    using number = C;
    using slopes_t = slopes<C, Mode, std::make_integer_sequence<int, Directions>>;
    static constexpr mode own_mode = Mode;

    C value = 0;
    slopes_t rise = {};

    dual() = default;
    OPGEN_INLINE dual(C value, const slopes_t &rise) : value(value), rise(rise) {}
    template <class X, std::enable_if_t<is_number<X>, int> = 0>
    OPGEN_INLINE constexpr dual(X constant) : value(C(constant)) {}

    template <int Direction> static OPGEN_INLINE dual along(C value) {
        dual variable = value;
        variable.rise.in[Direction] = {1, true};
        return variable;
    }

    template <class X, std::enable_if_t<std::is_integral_v<X>, int> = 0>
    OPGEN_INLINE explicit operator X() const {
        return X(value);
    }
};

template <class X> constexpr bool is_dual = false;
template <class C, int N, mode Mode> constexpr bool is_dual<dual<C, N, Mode>> = true;

template <class... X> struct dual_among {};
template <class X, class... Rest> struct dual_among<X, Rest...> : dual_among<Rest...> {};
template <class C, int N, mode Mode, class... Rest> struct dual_among<dual<C, N, Mode>, Rest...> {
    using type = dual<C, N, Mode>;
};

// Exists where one of these is a dual, and the rest convert to it.
template <class... X>
using dual_of =
    std::enable_if_t<((is_dual<X> || is_number<X>)&&...), typename dual_among<X...>::type>;

// The type that an X has in a body that is differentiated.
template <class X, class Dual>
using lifted = std::conditional_t<std::is_floating_point_v<X>, Dual, X>;

// What `sizeof` means in a list's own headers, whose templates must not tell a dual from its
// number.
template <class X, class Plain = std::remove_cv_t<std::remove_reference_t<X>>>
constexpr size_t size_of = sizeof(X);
template <class X, class C, int N, mode Mode>
constexpr size_t size_of<X, dual<C, N, Mode>> = sizeof(C);

template <class X> OPGEN_INLINE auto value_of(const X &x) {
    if constexpr (is_dual<X>)
        return x.value;
    else
        return x;
}

// ---- Arithmetic ---------------------------------------------------------------------------------

template <mode Mode, class C> OPGEN_INLINE C sum_in(C a, C b) {
#if OPGEN_ARCH
    if constexpr (Mode == mode::exact)
        return sizeof(C) == 4 ? __fadd_rn(float(a), float(b)) : C(__dadd_rn(a, b));
#endif
    return a + b;
}

template <mode Mode, class C> OPGEN_INLINE C product_in(C a, C b) {
#if OPGEN_ARCH
    if constexpr (Mode == mode::exact)
        return sizeof(C) == 4 ? __fmul_rn(float(a), float(b)) : C(__dmul_rn(a, b));
#endif
    return a * b;
}

// A slope has no use for the last bit, which takes a GPU most of its time. __fdividef gives zero
// for a divisor above 2^126.
template <class C> OPGEN_INLINE C reciprocal(C x) {
#if OPGEN_ARCH
    if constexpr (sizeof(C) == 4)
        return __fdividef(0.25f, 0.25f * x);
    else
#endif
        return 1 / x;
}

// Defines name(a, b), where either is a dual, by what follows. In that, both are of type D.
#define OPGEN_OF_DUALS(name, ...)                                                                  \
    template <class A, class B, class D = dual_of<A, B>>                                           \
    OPGEN_INLINE D name(const A &opgen_a, const B &opgen_b) {                                      \
        const D a = opgen_a, b = opgen_b;                                                          \
        __VA_ARGS__;                                                                               \
    }

OPGEN_OF_DUALS(operator+, return {sum_in<D::own_mode>(a.value, b.value), a.rise + b.rise})
OPGEN_OF_DUALS(operator-, return {sum_in<D::own_mode>(a.value, -b.value), a.rise + -b.rise})
OPGEN_OF_DUALS(operator*, return {product_in<D::own_mode>(a.value, b.value),
                                  a.rise *b.value + b.rise *a.value})
// In this order nothing underflows before the result does.
OPGEN_OF_DUALS(operator/, const auto ratio = a.value / b.value;
               return {ratio, (a.rise + b.rise * -ratio) * reciprocal(b.value)})

template <class X> OPGEN_INLINE dual_of<X> operator+(const X &x) {
    return x;
}

template <class X> OPGEN_INLINE dual_of<X> operator-(const X &x) {
    return {-x.value, -x.rise};
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPGEN_UPDATE(sign)                                                                         \
    template <class A, class B, class = dual_of<A>, class = dual_of<A, B>>                         \
    OPGEN_INLINE A &operator sign##=(A &a, const B &b) {                                           \
        return a = a sign b;                                                                       \
    }
OPGEN_UPDATE(+)
OPGEN_UPDATE(-)
OPGEN_UPDATE(*)
OPGEN_UPDATE(/)
#undef OPGEN_UPDATE

#define OPGEN_COMPARISON(sign)                                                                     \
    template <class A, class B, class = dual_of<A, B>>                                             \
    OPGEN_INLINE bool operator sign(const A &a, const B &b) {                                      \
        return value_of(a) sign value_of(b);                                                       \
    }
OPGEN_COMPARISON(==)
OPGEN_COMPARISON(!=)
OPGEN_COMPARISON(<)
OPGEN_COMPARISON(<=)
OPGEN_COMPARISON(>)
OPGEN_COMPARISON(>=)
#undef OPGEN_COMPARISON
// NOLINTEND(bugprone-macro-parentheses)

// ---- Small arrays -------------------------------------------------------------------------------

// A direction for each item, from that one on.
template <class Array, int Direction> struct all_along {
    Array items;

    template <class X> OPGEN_INLINE explicit all_along(const X &values) {
        OPGEN_UNROLL
        for (int k = 0; k < items_in<Array>; k++) {
            item(items, k) = item(values, k);
            item(items, k).rise.in[Direction + k] = {1, true};
        }
    }
};

// The slopes of an output, times its gradient.
template <class Output, class Gradient>
OPGEN_INLINE auto weighted(const Output &output, const Gradient &gradient) {
    auto total = item(output, 0).rise * item(gradient, 0);
    OPGEN_UNROLL
    for (int k = 1; k < items_in<Output>; k++)
        total = total + item(output, k).rise * item(gradient, k);
    return total;
}

// ---- Outputs ------------------------------------------------------------------------------------

// An integer output takes a dual as it would a float.
template <class I> struct integer_output {
    I &fragment;

    template <class X>
    OPGEN_INLINE I &operator=(const X &x) && { // NOLINT(misc-unconventional-assign-operator)
        return fragment = I(value_of(x));
    }
    template <class X> OPGEN_INLINE I &operator+=(const X &x) && { return fragment += value_of(x); }
    template <class X> OPGEN_INLINE I &operator-=(const X &x) && { return fragment -= value_of(x); }
    template <class X> OPGEN_INLINE I &operator*=(const X &x) && { return fragment *= value_of(x); }
    template <class X> OPGEN_INLINE I &operator/=(const X &x) && { return fragment /= value_of(x); }
};

template <class Fragment> OPGEN_INLINE decltype(auto) assigned(Fragment &fragment) {
    if constexpr (std::is_integral_v<Fragment>)
        return integer_output<Fragment>{fragment};
    else
        return fragment;
}

} // namespace opgen::duals

template <class C, int N, opgen::duals::mode Mode>
struct std::numeric_limits<opgen::duals::dual<C, N, Mode>> : std::numeric_limits<C> {};
