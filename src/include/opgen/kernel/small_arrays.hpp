// Arguments such as `in T x[2]`. Each is so many arrays, its items, which share their other
// strides.
#pragma once

#include "arguments.hpp"

namespace opgen {

template <class X, int... Extent> struct shaped { using type = X; };
template <class X, int First, int... Rest> struct shaped<X, First, Rest...> {
    using type = typename shaped<X, Rest...>::type[First];
};

template <class X> constexpr int items_in = 1;
template <class X, int Extent> constexpr int items_in<X[Extent]> = items_in<X> *Extent;

// By its number in row-major order. What is no array is its own only item.
template <class X> OPGEN_INLINE X &item(X &value, int /*number*/) {
    return value;
}
template <class X, int Extent> OPGEN_INLINE auto &item(X (&all)[Extent], int number) {
    return item(all[number / items_in<X>], number % items_in<X>);
}

template <class To, class From> OPGEN_INLINE void assign(To &to, const From &from) {
    OPGEN_UNROLL
    for (int number = 0; number < items_in<To>; number++)
        item(to, number) = item(from, number);
}

// `Array` is an `in`, an `out` or an `inout`.
template <class Array, int... Extent> struct small_array : Array {
    i64 strides[OPGEN_INNER_RANK];

    OPGEN_INLINE i64 offset_of(int number) const {
        constexpr int extents[] = {Extent...};
        i64 offset = 0;
        OPGEN_UNROLL
        for (int axis = sizeof...(Extent) - 1; axis >= 0; number /= extents[axis--])
            offset += number % extents[axis] * strides[axis];
        return offset;
    }
};

template <class Array, int... Extent>
constexpr opgen_members members_of<small_array<Array, Extent...>> = members_of<Array>;

template <class Array, int... Extent> struct traits<small_array<Array, Extent...>> : traits<Array> {
    using value = typename shaped<compute_t<typename traits<Array>::stored>, Extent...>::type;
    static constexpr int items = (Extent * ...);
    static constexpr bool has_small_arrays = true;
};

} // namespace opgen
