// What the dispatch table of an INSTANCES entry is made of. It needs no libopgen.
#pragma once

#include <stdint.h>
#include <string_view>
#include <type_traits>

// A type as if by `using`, so that `const T` of a pointer is a constant pointer.
template <class opgen_type> using opgen_as = opgen_type;

namespace opgen::instances {

template <class X> constexpr bool is_number = std::is_integral_v<X> || std::is_enum_v<X>;

// A value as the list spells it.
class name {
    std::string_view text;

  public:
    constexpr name(const char *given) : text(given ? given : "") {}
    template <class X, std::enable_if_t<std::is_class_v<X>, int> = 0>
    constexpr name(const X &given) : text(given) {}

    constexpr bool is(std::string_view spelling) const { return text == spelling; }
    template <auto> constexpr bool is(std::string_view spelling) const { return is(spelling); }
};

// Any integer or enumerator. None is narrowed, so 2^32 + 64 is not 64, and 2 is not true.
class number {
    uint64_t bits;
    bool is_negative = false;

  public:
    template <class X, std::enable_if_t<is_number<X> && sizeof(X) <= 8, int> = 0>
    constexpr number(X given) : bits(uint64_t(given)) {
        if constexpr (std::is_enum_v<X>)
            *this = std::underlying_type_t<X>(given);
        else if constexpr (std::is_signed_v<X>)
            is_negative = given < 0;
    }

    template <auto Value> constexpr bool is(std::string_view /*spelling*/) const {
        return bits == number(Value).bits && is_negative == number(Value).is_negative;
    }
};

// How an axis that has this value is asked for, and how it is listed.
template <auto Value> using key_t = std::conditional_t<is_number<decltype(Value)>, number, name>;
template <auto Value>
using shown_t = std::conditional_t<is_number<decltype(Value)>, decltype(Value), const char *>;

template <auto Value> constexpr shown_t<Value> shown([[maybe_unused]] const char *spelling) {
    if constexpr (is_number<decltype(Value)>)
        return Value;
    else
        return spelling;
}

template <auto> struct value_tag;
template <template <class...> class> struct template_tag;

template <class A, class B> constexpr bool are_same() {
    return std::is_same_v<A, B>;
}
template <auto A, auto B> constexpr bool are_same() {
    return std::is_same_v<value_tag<A>, value_tag<B>>;
}
template <template <class...> class A, template <class...> class B> constexpr bool are_same() {
    return std::is_same_v<template_tag<A>, template_tag<B>>;
}

// X, but only once `Later` is known. Until then the compiler passes no judgement on its uses.
template <class X, class Later> using later_t = std::conditional_t<sizeof(Later *) != 0, X, void>;

} // namespace opgen::instances
