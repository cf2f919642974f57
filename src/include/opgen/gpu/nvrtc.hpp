// NVRTC has no standard headers, and a machine that runs it may have none either. This stands in
// for the parts that opgen's kernels and most bodies use. Any other name is an error, and so sends
// its operator to nvcc.
#pragma once

using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;
using uintptr_t = unsigned long;

#define __builtin_memcpy memcpy

#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295U
#define INT64_MAX 9223372036854775807L
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 18446744073709551615UL
#define FLT_MAX 0x1.fffffep127F
#define FLT_MIN 0x1p-126F
#define FLT_EPSILON 0x1p-23F
#define INFINITY __int_as_float(0x7F800000)
#define NAN __int_as_float(0x7FC00000)
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_PI 3.14159265358979323846
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

namespace std {

// NOLINTBEGIN(misc-unused-using-decls, bugprone-reserved-identifier)
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::ptrdiff_t, ::size_t;
using ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;

template <class X, X Value> struct integral_constant { static constexpr X value = Value; };
template <bool Value> using bool_constant = integral_constant<bool, Value>;
template <class...> using void_t = void;
template <class X> X &&declval();

template <bool, class X = void> struct enable_if {};
template <class X> struct enable_if<true, X> { using type = X; };
template <bool If, class X = void> using enable_if_t = typename enable_if<If, X>::type;

template <bool, class A, class> struct conditional { using type = A; };
template <class A, class B> struct conditional<false, A, B> { using type = B; };
template <bool If, class A, class B> using conditional_t = typename conditional<If, A, B>::type;

template <class X> struct remove_cv { using type = X; };
template <class X> struct remove_cv<const X> { using type = X; };
template <class X> struct remove_cv<volatile X> { using type = X; };
template <class X> struct remove_cv<const volatile X> { using type = X; };
template <class X> using remove_cv_t = typename remove_cv<X>::type;
template <class X> struct remove_reference { using type = X; };
template <class X> struct remove_reference<X &> { using type = X; };
template <class X> struct remove_reference<X &&> { using type = X; };
template <class X> using remove_reference_t = typename remove_reference<X>::type;

template <class X> X __by_value(X);
template <class X> using decay_t = decltype(__by_value(declval<X>()));

template <class A, class B> constexpr bool is_same_v = false;
template <class A> constexpr bool is_same_v<A, A> = true;
template <class X, class... Listed>
constexpr bool __is_among = (is_same_v<remove_cv_t<X>, Listed> || ...);

template <class X> constexpr bool is_void_v = __is_among<X, void>;
template <class X> constexpr bool is_floating_point_v = __is_among<X, float, double, long double>;
template <class X>
constexpr bool is_integral_v =
    __is_among<X, bool, char, wchar_t, char16_t, char32_t, int8_t, int16_t, int32_t, int64_t,
               long long, uint8_t, uint16_t, uint32_t, uint64_t, unsigned long long>;
template <class X> constexpr bool is_arithmetic_v = is_integral_v<X> || is_floating_point_v<X>;
template <class X, bool = is_arithmetic_v<X>> constexpr bool is_signed_v = false;
template <class X> constexpr bool is_signed_v<X, true> = X(-1) < X(0);
template <class X> constexpr bool is_unsigned_v = is_arithmetic_v<X> && !is_signed_v<X>;

template <class X> constexpr bool is_class_v = __is_class(X);
template <class X> constexpr bool is_union_v = __is_union(X);
template <class X> constexpr bool is_trivially_copyable_v = __is_trivially_copyable(X);
template <class X> constexpr bool is_default_constructible_v = __is_constructible(X);
template <class A, class B> constexpr bool is_base_of_v = __is_base_of(A, B);
template <class A, class B> constexpr bool is_convertible_v = __is_convertible_to(A, B);

template <class X, bool IsLongLong = __is_among<X, long long, unsigned long long>>
using make_signed_t = conditional_t<
    sizeof(X) == 1, int8_t,
    conditional_t<sizeof(X) == 2, short,
                  conditional_t<sizeof(X) == 4, int, conditional_t<IsLongLong, long long, long>>>>;

template <class A, class... Rest> struct common_type { using type = decay_t<A>; };
template <class A, class B, class... Rest>
struct common_type<A, B, Rest...>
    : common_type<decltype(true ? declval<decay_t<A>>() : declval<decay_t<B>>()), Rest...> {};
template <class... X> using common_type_t = typename common_type<X...>::type;

template <class X, X... Value> struct integer_sequence {};
template <class X, size_t Count, X... Value>
struct __counted : __counted<X, Count - 1, X(Count - 1), Value...> {};
template <class X, X... Value> struct __counted<X, 0, Value...> {
    using type = integer_sequence<X, Value...>;
};
template <class X, X Count> using make_integer_sequence = typename __counted<X, Count>::type;
template <size_t... Value> using index_sequence = integer_sequence<size_t, Value...>;
template <class... X> using index_sequence_for = make_integer_sequence<size_t, sizeof...(X)>;

template <class X> struct numeric_limits;
template <> struct numeric_limits<float> {
    static constexpr float min() { return FLT_MIN; }
    static constexpr float max() { return FLT_MAX; }
    static constexpr float lowest() { return -max(); }
    static constexpr float epsilon() { return FLT_EPSILON; }
    static float infinity() { return INFINITY; }
};
template <> struct numeric_limits<double> {
    static constexpr double min() { return 0x1p-1022; }
    static constexpr double max() { return 0x1.fffffffffffffp1023; }
    static constexpr double lowest() { return -max(); }
    static constexpr double epsilon() { return 0x1p-52; }
    static double infinity() { return INFINITY; }
};

template <class... X>
using __if_promoted = enable_if_t<(is_arithmetic_v<X> && ...) && !(is_same_v<X, float> && ...) &&
                                  !(is_same_v<X, double> && ...)>;

} // namespace std

// As in <cmath>, integers and mixed types go as doubles.
#define OPGEN_MATHS(name)                                                                          \
    template <class... X, class = std::__if_promoted<X...>> auto name(X... x) {                    \
        return name(double(x)...);                                                                 \
    }                                                                                              \
    namespace std {                                                                                \
    using ::name;                                                                                  \
    }
#define OPGEN_FIVE(a, b, c, d, e)                                                                  \
    OPGEN_MATHS(a) OPGEN_MATHS(b) OPGEN_MATHS(c) OPGEN_MATHS(d) OPGEN_MATHS(e)

// clang-format off
OPGEN_FIVE(sin, cos, tan, sinh, cosh)
OPGEN_FIVE(tanh, asin, acos, atan, atan2)
OPGEN_FIVE(asinh, acosh, atanh, exp, exp2)
OPGEN_FIVE(expm1, log, log1p, log2, log10)
OPGEN_FIVE(sqrt, cbrt, pow, hypot, fma)
OPGEN_FIVE(erf, erfc, lgamma, tgamma, logb)
OPGEN_FIVE(ceil, floor, trunc, round, rint)
OPGEN_FIVE(nearbyint, lround, llround, lrint, llrint)
OPGEN_FIVE(fabs, fmod, remainder, fmin, fmax)
OPGEN_FIVE(fdim, copysign, nextafter, signbit, ilogb)
OPGEN_MATHS(isnan) OPGEN_MATHS(isinf) OPGEN_MATHS(isfinite)
// clang-format on

#undef OPGEN_FIVE
#undef OPGEN_MATHS
    // NOLINTEND(misc-unused-using-decls, bugprone-reserved-identifier)
