// The first of a row's ranks, and its first K, one in each round.
#pragma once

#include "stages.hpp"

namespace opgen {

template <class Key, class Position> struct first_rank : exact_fold {
    using state = rank<Key, Position>;

    static OPGEN_INLINE state identity(i64 /*n*/) { return state::last(); }
    static OPGEN_INLINE state combine(const state &a, const state &b, i64 /*n*/) {
        return either(a.precedes(b), a, b);
    }
};

template <bool IsLargest> struct row_extreme_position : basic_way {
    static constexpr int most_bytes = 16;

    template <class X> struct position : first_rank<key_t<X>, u64> {
        using state = rank<key_t<X>, u64>;
        using result = i64;

        static OPGEN_INLINE state load(i64 i, i64 /*n*/, X x) {
            return {u64(i), ordering<X, IsLargest>::of(x)};
        }
        static OPGEN_INLINE i64 finish(const state &acc, i64 /*n*/) { return i64(acc.at); }
    };
    template <class X> using of = position<X>;
};

using row_argmin = row_extreme_position<false>;
using row_argmax = row_extreme_position<true>;

template <class Value, int K> struct best_of_row {
    i64 at[K];
    Value value[K];
};

template <class Ranked, class... Value> struct candidate {
    Ranked own;
    using opgen_fields = fields<&candidate::own>;

    friend OPGEN_INLINE candidate either(bool is_a, const candidate &a, const candidate &b) {
        return {either(is_a, a.own, b.own)};
    }
#if OPGEN_ARCH >= 800
    __device__ __forceinline__ candidate over_warp() const {
        const auto key = least_over_warp(own.key);
        return {{least_over_warp(own.key == key ? own.at : Ranked::last().at), key}};
    }
#endif
};

template <class Ranked, class Value> struct candidate<Ranked, Value> {
    Ranked own;
    Value value;
    using opgen_fields = fields<&candidate::own, &candidate::value>;

    friend OPGEN_INLINE candidate either(bool is_a, const candidate &a, const candidate &b) {
        return {either(is_a, a.own, b.own), is_a ? a.value : b.value};
    }
#if OPGEN_ARCH >= 800
    __device__ __forceinline__ candidate over_warp() const {
        const Ranked first = candidate<Ranked>{own}.over_warp().own;
        const int lane = __ffs(__ballot_sync(~0U, own.at == first.at)) - 1;
        return {first, Value(__shfl_sync(~0U, +value, lane))};
    }
#endif
};

template <int K, class Position, class X, class... Value> struct best_search {
    using order = ordering<X, true>;
    using ranked = rank<key_t<X>, Position>;
    using carried = typename nth<sizeof...(Value), X, Value...>::type;
    using result = best_of_row<carried, K>;

    // Each new one goes to the end, so that no index is a variable.
    struct known {
        ranked last;
        int count;
        Position at[K];
        carried value[K];
    };

    using state = candidate<ranked, Value...>;

    template <int Stage> struct stage : exact_fold {
        using state = best_search::state;
        static constexpr int rounds = K - 1; // each of which takes the first state that is left

        static OPGEN_INLINE state identity(i64 /*n*/) { return {ranked::last(), Value()...}; }
        static OPGEN_INLINE state load(const known &found, i64 i, int, X x, Value... value) {
            const ranked own = {Position(i), order::of(x)};
            return {either(Stage == 0 || found.last.precedes(own), own, ranked::last()), value...};
        }
        static OPGEN_INLINE state combine(const state &a, const state &b, i64 /*n*/) {
            return either(a.own.precedes(b.own), a, b);
        }
        static OPGEN_INLINE void finish(const state &acc, i64 /*n*/, known &found) {
            OPGEN_UNROLL
            for (int k = 0; Stage > 0 && k + 1 < K; k++)
                found.at[k] = found.at[k + 1], found.value[k] = found.value[k + 1];
            found.last = acc.own;
            found.count = Stage == 0 ? 1 : found.count + 1;
            found.at[K - 1] = acc.own.at;
            if constexpr (sizeof...(Value) > 0)
                found.value[K - 1] = acc.value;
            else
                found.value[K - 1] = order::number(acc.own.key);
        }
        static OPGEN_INLINE bool is_settled(const known &found) { return found.count >= K; }
    };

    static OPGEN_INLINE result result_at(const known &found, i64 /*i*/, int, X, Value...) {
        result all;
        OPGEN_UNROLL
        for (int k = 0; k < K; k++)
            all.at[k] = i64(found.at[k]), all.value[k] = found.value[k];
        return all;
    }
};

struct row_best_way : search_way<2> {
    static OPGEN_INLINE bool allows(i64 k, i64 n) { return k <= n; }
};

// K is at most `Most` in any of the entry's instances.
template <int K, int Most> struct row_best : row_best_way {
    static constexpr int known_bytes = 32 + 16 * K, parts = Most;
    static constexpr carrying gradient = carrying::by_position;

    template <class Position, class Count, class... X> struct with_count {
        using type = best_search<K, Position, X...>;
    };
    template <class... X> using of = typename with_count<X...>::type;
};

} // namespace opgen
