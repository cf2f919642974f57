// The collectives of order. All but row_argmin and row_argmax are searches: a fold for each of a few
// stages, which share what is `known`. The first stage is one pass. Each later one is repeated
// until it `is_settled`, which may be at once. bracket.hpp has the method.
#pragma once

#include "bracket.hpp"
#include "collectives.hpp"

namespace opgen {

struct exact_fold {
    static constexpr bool commutes_exactly = true, is_ordered = false;
};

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

// Its `of` takes the unsigned type of a position, and then the types that the body gives it. It
// `allows` some values of its argument that is the same for a whole row.
template <int Stages> struct search_way : basic_way {
    static constexpr int stages = Stages, most_bytes = 32, known_bytes = 192;
    static constexpr bool is_search = true;
};

// ---- The K largest, one in each round -----------------------------------------------------------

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
    Value value = 0;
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

        static OPGEN_INLINE state identity(i64 /*n*/) { return {ranked::last()}; }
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

    template <class Position, class Count, class... X>
    struct with_count {
        using type = best_search<K, Position, X...>;
    };
    template <class... X> using of = typename with_count<X...>::type;
};

// ---- Searches for a running weight --------------------------------------------------------------

// A GPU's conversion is slow, so there a float's bits only shift, which scales it by 2^-896. A CPU
// would stall on the subnormals that this makes.
template <class X> constexpr bool is_shifted = OPGEN_ARCH != 0 && std::is_same_v<X, float>;
template <class X> constexpr double weight_scale = is_shifted<X> ? 0x1p896 : 1; // which undoes it

// A weight that is negative or NaN counts as zero. Sums in f64 lose no tail of a softmax.
template <class X> OPGEN_INLINE double weight_from(X x) {
    if constexpr (is_shifted<X>)
        return bit_cast<double>(u64(encode<X>(::fminf(::fmaxf(x, 0), 0x1.fffffep127f))) << 29);
    else if constexpr (std::is_same_v<X, float>)
        return x > 0 ? smaller(x, 0x1.fffffep127f) : 0;
    else
        return x > 0 ? smaller(double(x), 0x1p960) : 0;
}

// The first stage finds the keys' ends, the total weight, and the row's own argument.
template <class Key, class Weight> struct survey_fold : exact_fold {
    struct state {
        tally<Key, Weight> all;
        i64 wanted; // a count, or the bits of a share
        using opgen_fields = fields<&state::all, &state::wanted>;
    };

    static OPGEN_INLINE state identity(i64 /*n*/) {
        return {tally<Key, Weight>::of_nothing(), lowest<i64>()};
    }
    static OPGEN_INLINE state combine(const state &a, const state &b, i64 /*n*/) {
        return {a.all.with(b.all), a.wanted > b.wanted ? a.wanted : b.wanted};
    }
};

template <class Key, class Weight> struct round_fold : exact_fold {
    using state = tally<Key, Weight>;

    static OPGEN_INLINE state identity(i64 /*n*/) { return state::of_nothing(); }
    static OPGEN_INLINE state combine(const state &a, const state &b, i64 /*n*/) {
        return a.with(b);
    }
};

// The rank at which the running weight reaches a target: its key, and then its position among the
// elements with that key. `Goal` has the `weight` of an element, and the `target` for a row.
template <class Goal, class Position, class X, bool IsDescending> struct threshold_search {
    using order = ordering<X, IsDescending>;
    using Key = key_t<X>;
    using Weight = typename Goal::weight;
    static constexpr bool counts = std::is_integral_v<Weight>;

    struct known {
        bracket<Key, Weight> keys;
        bracket<Position, Weight> ties;
        bool is_empty;
    };

    template <int Stage, class = void> struct stage;

    template <class Void> struct stage<0, Void> : survey_fold<Key, Weight> {
        using state = typename survey_fold<Key, Weight>::state;

        template <class... More>
        static OPGEN_INLINE state load(const known &, i64 /*i*/, X x, More... more) {
            const Key key = order::of(x);
            return {{counts ? 0 : Goal::weight_of(more...), key, key}, Goal::wanted(more...)};
        }
        static OPGEN_INLINE void finish(const state &acc, i64 n, known &found) {
            const Weight total = counts ? Weight(n) : acc.all.before * Goal::scale;
            const Weight target = Goal::target(acc.wanted, total);
            found.keys = found.keys.between(acc.all.least, acc.all.most, total, target, n);
            found.is_empty = counts && target == 0;
            go_on(found, n);
        }
    };

    template <class Void> struct stage<1, Void> : round_fold<Key, Weight> {
        template <class... More>
        static OPGEN_INLINE auto load(const known &found, i64 /*i*/, X x, More... more) {
            return tally<Key, Weight>::of(order::of(x), found.keys.cut, Goal::weight_of(more...));
        }
        static OPGEN_INLINE void finish(const tally<Key, Weight> &acc, i64 n, known &found) {
            found.keys.narrow(acc, Goal::scale);
            go_on(found, n);
        }
        static OPGEN_INLINE bool is_settled(const known &found) { return found.keys.is_settled(); }
    };

    template <class Void> struct stage<2, Void> : round_fold<Position, Weight> {
        template <class... More>
        static OPGEN_INLINE auto load(const known &found, i64 i, X x, More... more) {
            return tally<Position, Weight>::of(Position(i), found.ties.cut,
                                               Goal::weight_of(more...),
                                               order::of(x) == found.keys.high);
        }
        static OPGEN_INLINE void finish(const tally<Position, Weight> &acc, i64, known &found) {
            found.ties.narrow(acc, Goal::scale);
            if (takes_all(found.ties))
                found.ties.low = found.ties.high;
            found.ties.cut_evenly();
        }
        static OPGEN_INLINE bool is_settled(const known &found) { return found.ties.is_settled(); }
    };

  private:
    // A weight of zero may lie beyond the answer, and a count cannot.
    template <class Bracket> static OPGEN_INLINE bool takes_all(const Bracket &own) {
        return counts ? own.target >= own.through : own.target > own.total;
    }

    static OPGEN_INLINE void go_on(known &found, i64 n) {
        auto &keys = found.keys;
        const bool is_whole = takes_all(keys) || found.is_empty;
        if (is_whole)
            keys.low = keys.high;
        else if (counts ? keys.target == keys.before + 1 : !(keys.target > 0))
            keys.high = keys.low;
        keys.template cut_by_odds<order>();
        const Position last = Position(n - 1);
        const Weight tied = keys.through - keys.before, left = keys.target - keys.before;
        found.ties = found.ties.between(is_whole ? last : 0, last, tied, smaller(left, tied), n);
        found.ties.cut_evenly();
    }
};

template <class Position, int More> struct count_goal {
    using weight = Position;
    static constexpr weight scale = 1;

    template <class K> static OPGEN_INLINE weight weight_of(K /*k*/) { return 1; }
    template <class K> static OPGEN_INLINE i64 wanted(K k) {
        static_assert(std::is_integral_v<K>, "k is an integer");
        return convert<i64>(k);
    }
    static OPGEN_INLINE weight target(i64 k, weight n) {
        return weight(k < 0 ? 0 : k < i64(n) ? k + More : n);
    }
};

template <class W> struct mass_goal {
    using weight = double;
    static constexpr weight scale = weight_scale<W>;

    template <class S> static OPGEN_INLINE double weight_of(W own, S /*share*/) {
        return weight_from(own);
    }
    template <class S> static OPGEN_INLINE i64 wanted(W /*weight*/, S share) {
        return bit_cast<i64>(double(share));
    }
    static OPGEN_INLINE double target(i64 bits, double total) {
        const double share = bit_cast<double>(bits);
        return share > 1 ? highest<double>() : share * total;
    }
};

template <class Goal, class Position, class X>
struct top_search : threshold_search<Goal, Position, X, true> {
    using base = threshold_search<Goal, Position, X, true>;
    using result = bool;

    template <class... More>
    static OPGEN_INLINE bool result_at(const typename base::known &found, i64 i, X x, More...) {
        const rank<key_t<X>, Position> last = {found.ties.high, found.keys.high};
        return !found.is_empty & !last.precedes({Position(i), base::order::of(x)});
    }
};

struct row_top : search_way<3> {
    template <class Position, class X, class K>
    using of = top_search<count_goal<Position, 0>, Position, X>;

    template <class K> static OPGEN_INLINE bool allows(K k, i64 /*n*/) { return !is_negative(k); }
};

struct row_top_mass : search_way<3> {
    template <class Position, class X, class W, class S>
    using of = top_search<mass_goal<W>, Position, X>;

    template <class S> static OPGEN_INLINE bool allows(S share, i64 /*n*/) {
        return share >= 0 || share < 0;
    }
};

struct row_kth : search_way<2> {
    static constexpr carrying gradient = carrying::to_ties;

    template <class Position, class X>
    struct search : threshold_search<count_goal<Position, 1>, Position, X, false> {
        using result = X;

        template <class Known, class K>
        static OPGEN_INLINE X result_at(const Known &found, i64 /*i*/, X, K) {
            return number_with<X>(found.keys.high);
        }
    };
    template <class Position, class X, class K> using of = search<Position, X>;

    template <class K> static OPGEN_INLINE bool allows(K k, i64 n) { return u64(k) < u64(n); }
};

// Its keys are the positions of the positive weights.
template <class Position, class W> struct draw_search {
    using known = bracket<Position, double>;
    using result = i64;

    template <int Stage, class = void> struct stage;

    template <class Void> struct stage<0, Void> : survey_fold<Position, double> {
        using state = typename survey_fold<Position, double>::state;

        template <class U> static OPGEN_INLINE state load(const known &, i64 i, W w, U u) {
            const auto own = tally<Position, double>::of(Position(i), 0, 0, w > 0);
            return {{weight_from(w), own.least, own.most}, bit_cast<i64>(double(u))};
        }
        // To exceed a sum is to reach the next number.
        static OPGEN_INLINE void finish(const state &acc, i64 n, known &found) {
            const double total = acc.all.before * weight_scale<W>, sum = bit_cast<double>(acc.wanted) * total;
            const double target = bit_cast<double>(bit_cast<u64>(sum + 0) + 1);
            found = known::between(acc.all.least, acc.all.most, total, target, n);
            found.cut_evenly();
        }
    };

    template <class Void> struct stage<1, Void> : round_fold<Position, double> {
        template <class U> static OPGEN_INLINE auto load(const known &found, i64 i, W w, U) {
            return tally<Position, double>::of(Position(i), found.cut, weight_from(w), w > 0);
        }
        static OPGEN_INLINE void finish(const tally<Position, double> &acc, i64, known &found) {
            found.narrow(acc, weight_scale<W>);
            found.cut_evenly();
        }
        static OPGEN_INLINE bool is_settled(const known &found) { return found.is_settled(); }
    };

    template <class U> static OPGEN_INLINE i64 result_at(const known &found, i64, W, U) {
        return found.total > 0 ? i64(found.high) : -1;
    }
};

struct row_draw : search_way<2> {
    template <class Position, class W, class U> using of = draw_search<Position, W>;

    template <class U> static OPGEN_INLINE bool allows(U u, i64 /*n*/) { return u >= 0 && u < 1; }
};

// The generator puts this around the argument that is the same for a whole row.
template <class Way, class Pass, class X>
OPGEN_INLINE X checked(const Pass &row, const requirements &require, int unmet, const X &x) {
    require(Way::allows(x, row.n), unmet, row);
    return x;
}

} // namespace opgen
