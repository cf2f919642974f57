// Each element type as it is stored, and as a body computes with it.
#pragma once

#include "complex.hpp"
#include "formats.hpp"

// CUDA's own types stand for the same formats. Their headers are slow to compile, and not needed.
#define OPGEN_TYPE(constant, name, class_, bits, code, c_type, ...)                                \
    OPGEN_IF_##class_(struct c_type;, )
#include <opgen/types.def> // NOLINT(bugprone-reserved-identifier)

namespace opgen {

// A float that any narrower format rounds as it would round x itself: the value is truncated, and
// its last bit records whether anything was lost.
template <class X> OPGEN_INLINE float rounded_to_odd(X x) {
    if constexpr (std::is_same_v<X, float> || sizeof(X) < 4) {
        return float(x);
    } else if constexpr (std::is_integral_v<X> && sizeof(X) == 8) {
        const bool negative = std::is_signed_v<X> && i64(x) < 0;
        u64 magnitude = negative ? 0 - u64(x) : u64(x);
        if (magnitude >> 53) // the same trick first makes it fit a double
            magnitude = (magnitude & ~u64(0x7FF)) | (magnitude & 0x7FF ? 0x800 : 0);
        return rounded_to_odd(negative ? -double(magnitude) : double(magnitude));
    } else {
        const double exact = x;
        const float near = float(exact);
        const bool away = exact < 0 ? near < exact : near > exact;
        return bit_cast<float>((bit_cast<u32>(near) - away) | (near < exact || near > exact));
    }
}

template <class S, class = void> struct element;

template <class S> using compute_t = typename element<S>::compute;
template <class S> using bits_t = typename element<S>::bits;
template <class S> using format_t = typename element<S>::format;
template <class S> using canonical_t = typename element<S>::canonical;
template <class S> constexpr bool is_narrow = !std::is_void_v<format_t<S>>;

// Converts to and from float by itself, so that host code and Thrust can hold arrays of it.
template <class Format> struct narrow_float {
    typename Format::bits bits;

    narrow_float() = default;
    template <class X, std::enable_if_t<std::is_arithmetic_v<X>, int> = 0>
    OPGEN_INLINE narrow_float(X x)
        : bits(typename Format::bits(Format::encode_pair(rounded_to_odd(x), 0))) {}
    template <class X, std::enable_if_t<std::is_same_v<format_t<X>, Format>, int> = 0>
    OPGEN_INLINE narrow_float(X same_format) : bits(bit_cast<decltype(bits)>(same_format)) {}
    OPGEN_INLINE operator float() const { return Format::decode(bits); }
};

template <class S, class> struct element {};

template <class S> struct element<S, std::enable_if_t<std::is_arithmetic_v<S>>> {
    using compute = S;
    using bits = unsigned_of<sizeof(S)>;
    using format = void;
    // `long long` is i64, though C++ tells them apart.
    using canonical =
        std::conditional_t<!std::is_integral_v<S> || std::is_same_v<S, bool>, S,
                           std::conditional_t<std::is_signed_v<S>, std::make_signed_t<bits>, bits>>;
};

template <class Format> struct element<narrow_float<Format>> {
    using compute = float;
    using bits = typename Format::bits;
    using format = Format;
    using canonical = narrow_float<Format>;
};

template <class F> struct element<complex<F>> {
    using compute = complex<F>;
    using bits = complex<F>;
    using format = void;
    using canonical = complex<F>;
};

// What stands for a TYPE as stored. The user's struct itself gains no traits, and so none of the
// helpers takes the place of its own functions.
template <class X> struct stored_struct;

template <class X> struct element<stored_struct<X>> {
    using compute = X;
    using bits = X;
    using format = void;
    using canonical = stored_struct<X>;
};

template <class S> constexpr bool is_compound = !std::is_integral_v<bits_t<S>>;
template <class S> constexpr bool is_struct = is_compound<S> && !is_complex<S>;

// The type as CUDA's headers have it.
template <class S> struct cuda_type { using type = S; };
template <class S> using cuda_t = typename cuda_type<S>::type;
template <class S> struct cuda_type<const S> { using type = const cuda_t<S>; };

// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPGEN_DEFINE_NARROW(name, c_type)                                                          \
    using name = narrow_float<name##_format>;                                                      \
    template <> struct element<c_type> : element<name> {};                                         \
    template <> struct cuda_type<name> { using type = c_type; };
#define OPGEN_TYPE(constant, name, class_, bits, code, c_type, ...)                                \
    OPGEN_IF_##class_(OPGEN_DEFINE_NARROW(name, c_type), )
#include <opgen/types.def>
#undef OPGEN_DEFINE_NARROW
// NOLINTEND(bugprone-macro-parentheses)

template <class S> OPGEN_INLINE compute_t<S> decode(bits_t<S> bits) {
    if constexpr (is_narrow<S>)
        return format_t<S>::decode(bits);
    else if constexpr (std::is_floating_point_v<S>)
        return bit_cast<S>(bits);
    else
        return compute_t<S>(bits); // so a bool is true for any byte but zero
}

template <class S> OPGEN_INLINE bits_t<S> encode(compute_t<S> value) {
    if constexpr (is_narrow<S>)
        return bits_t<S>(format_t<S>::encode_pair(value, 0));
    else if constexpr (std::is_floating_point_v<S>)
        return bit_cast<bits_t<S>>(value);
    else
        return bits_t<S>(value);
}

template <class S> OPGEN_INLINE compute_t<S> widen(S stored) {
    if constexpr (is_narrow<S>)
        return decode<S>(bit_cast<bits_t<S>>(stored));
    else
        return stored;
}

template <class S> OPGEN_INLINE S narrow(compute_t<S> value) {
    if constexpr (is_narrow<S>)
        return bit_cast<S>(encode<S>(value));
    else
        return value;
}

} // namespace opgen
