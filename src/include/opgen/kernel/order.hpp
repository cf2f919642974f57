// The one order of all numbers: NaN is the largest, -0 equals +0, and of equal keys the lower
// position comes first. A key is an unsigned integer that rises in that order.
#pragma once

#include "arguments.hpp"
#include "numeric.hpp"

namespace opgen {

template <class X> using key_t = std::conditional_t<sizeof(X) == 8, u64, u32>;

template <class Key> constexpr Key top_bit = Key(Key(1) << (8 * sizeof(Key) - 1));

// With one NaN and one zero.
template <class F> OPGEN_INLINE bits_t<F> canonical_bits(F x) {
#if OPGEN_ARCH
    if constexpr (sizeof x == 4)
        return encode<F>(__fadd_rn(x, 0)); // whose NaN is always 0x7FFFFFFF
    else
#endif
        return is_nan(x) ? top_bit<bits_t<F>> - 1 : x == 0 ? 0 : encode<F>(x);
}

template <bool IsDescending = false, class X> OPGEN_INLINE key_t<X> key_of(X x) {
    using Key = key_t<X>;
    if constexpr (std::is_floating_point_v<X>) {
        const Key bits = canonical_bits(x);
        const Key sign = Key(std::make_signed_t<Key>(bits) >> (8 * sizeof x - 1));
        return bits ^ (IsDescending ? ~sign & ~top_bit<Key> : sign | top_bit<Key>);
    } else {
        const Key rising = bits_t<X>(x) ^ (std::is_signed_v<X> ? top_bit<bits_t<X>> : 0);
        return IsDescending ? ~rising : rising;
    }
}

template <class X> OPGEN_INLINE X number_with(key_t<X> key) {
    using Key = key_t<X>;
    if constexpr (std::is_floating_point_v<X>)
        return decode<X>(key & top_bit<Key> ? key ^ top_bit<Key> : ~key);
    else
        return X(key ^ (std::is_signed_v<X> ? top_bit<bits_t<X>> : 0));
}

// The keys of numbers in one direction, in which the first has the lowest.
template <class X, bool IsDescending> struct ordering {
    using key = key_t<X>;
    static constexpr key flip = IsDescending ? ~key(0) : 0;

    static OPGEN_INLINE key of(X x) { return key_of<IsDescending>(x); }
    static OPGEN_INLINE X number(key own) { return number_with<X>(own ^ flip); }
};

// An element's place in the order. No two of a row's are equal.
template <class Key, class Position> struct rank {
    Position at;
    Key key;
    using opgen_fields = fields<&rank::at, &rank::key>;

    static OPGEN_INLINE rank last() { return {~Position(0), ~Key(0)}; }

    OPGEN_INLINE bool precedes(const rank &other) const {
        if constexpr (sizeof(Key) + sizeof(Position) == 8)
            return (u64(key) << 32 | wrapped(at)) < (u64(other.key) << 32 | other.at);
        else if constexpr (sizeof(Key) < sizeof(Position)) // A CPU's vectors need one width.
            return Position(key) < Position(other.key) + (at < other.at);
        else
            return (key < other.key) | ((key == other.key) & (at < other.at));
    }
};

// A CPU's vectors choose field by field.
template <class Key, class Position>
OPGEN_INLINE rank<Key, Position> either(bool takes_first, const rank<Key, Position> &first,
                                        const rank<Key, Position> &second) {
    return {takes_first ? first.at : second.at, takes_first ? first.key : second.key};
}

#ifdef __CUDACC__

// Every lane gets the result. From sm_80, one instruction folds a warp's 32-bit integers.
template <class X> __device__ __forceinline__ X least_over_warp(X x) {
#if OPGEN_ARCH >= 800
    const u32 high = __reduce_min_sync(~0U, u32(x >> (8 * sizeof x - 32)));
    if constexpr (sizeof x == 4)
        return high;
    else
        return X(high) << 32 | __reduce_min_sync(~0U, x >> 32 == high ? u32(x) : ~0U);
#else
    for (int distance = 1; distance < 32; distance *= 2)
        x = smaller(x, __shfl_xor_sync(~0U, x, distance));
    return x;
#endif
}

template <class X> __device__ __forceinline__ X sum_over_warp(X x) {
    OPGEN_UNROLL
    for (int distance = 1; distance < 32; distance *= 2)
        x += __shfl_xor_sync(~0U, x, distance);
    return x;
}

#if OPGEN_ARCH >= 800
__device__ __forceinline__ u32 sum_over_warp(u32 x) {
    return __reduce_add_sync(~0U, x);
}
#endif

#endif

} // namespace opgen
