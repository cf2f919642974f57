// An operator's arguments as its kernel receives them: a type for each role.
#pragma once

#include "pack.hpp"

#include <opgen/plan.h>

namespace opgen {

// A tuple whose members are told apart by their types.
template <class... Member> struct group : Member... {
    template <class F> OPGEN_INLINE auto apply(F &&f) const {
        return f(static_cast<const Member &>(*this)...);
    }
    static group bind(const opgen_plan &plan) { return {Member::bind(plan)...}; }
};

// What a body gets for a `lookup`.
template <class S> struct table {
    const bits_t<S> *data;
    i64 size;

    template <class K> OPGEN_INLINE compute_t<S> operator[](K k) const {
        static_assert(std::is_integral_v<K>, "a lookup's index is an integer: use convert<i64>");
        return u64(k) < u64(size) ? decode<S>(data[k]) : compute_t<S>(0);
    }
};

// `Index` is the argument's place in the entry, and S is its type as stored.
template <int Index, class S, bool Read, bool Written> struct array {
    bits_t<S> *data;

    static array bind(const opgen_plan &plan) {
        return {static_cast<bits_t<S> *>(const_cast<void *>(plan.operands[Index].data))};
    }
};

template <int Index, class S> using in = array<Index, S, true, false>;
template <int Index, class S> using out = array<Index, S, false, true>;
template <int Index, class S> using inout = array<Index, S, true, true>;

// The bytes of one element, and how many of them are read. Other roles have none.
template <class Argument> inline constexpr int element_size = 0;
template <class Argument> inline constexpr int read_size = 0;
template <int Index, class S, bool Read, bool Written>
inline constexpr int element_size<array<Index, S, Read, Written>> = sizeof(bits_t<S>);
template <int Index, class S, bool Written>
inline constexpr int read_size<array<Index, S, true, Written>> = sizeof(bits_t<S>);

template <class Argument> OPGEN_INLINE bool is_aligned(const Argument &argument, int width) {
    if constexpr (element_size < Argument >> 0)
        return uintptr_t(argument.data) % (size_t(width) * element_size<Argument>) == 0;
    else
        return true;
}

template <int Index, class S> struct scalar {
    compute_t<S> held;

    static scalar bind(const opgen_plan &plan) {
        const opgen_operand &operand = plan.operands[Index];
        if constexpr (std::is_floating_point_v<compute_t<S>>)
            return {compute_t<S>(operand.real)};
        else
            return {S(operand.natural)};
    }
    OPGEN_INLINE compute_t<S> value() const { return held; }
};

template <int Index, class S> struct uniform {
    const bits_t<S> *data;

    static uniform bind(const opgen_plan &plan) {
        return {static_cast<const bits_t<S> *>(plan.operands[Index].data)};
    }
    OPGEN_INLINE compute_t<S> value() const { return decode<S>(*data); }
};

template <int Index, class S> struct lookup {
    table<S> whole;

    static lookup bind(const opgen_plan &plan) {
        const opgen_operand &operand = plan.operands[Index];
        return {{static_cast<const bits_t<S> *>(operand.data), operand.size}};
    }
    OPGEN_INLINE table<S> value() const { return whole; }
};

// A body's `n`.
struct count {
    i64 n;

    static count bind(const opgen_plan &plan) { return {plan.n}; }
    OPGEN_INLINE i64 value() const { return n; }
};

// A body's `i`.
struct position {
    static position bind(const opgen_plan &) { return {}; }
};

} // namespace opgen
