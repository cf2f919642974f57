// row_kth, row_top and row_top_mass, each of which is a threshold in the row's order.
#pragma once

#include "stages.hpp"

namespace opgen {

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
        bool is_empty, takes_all;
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
            found.takes_all = counts && target == total;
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

        using state = tally<Position, Weight>;
        static constexpr bool locates = true;
        static constexpr Weight scale = Goal::scale;

        static OPGEN_INLINE auto &positions(known &found) { return found.ties; }
        static OPGEN_INLINE bool seeks(const known &found) { return !is_settled(found); }
        static OPGEN_INLINE const state &tally_in(const state &acc) { return acc; }
        static OPGEN_INLINE state for_weighing(const state &acc) { return acc; }
        static OPGEN_INLINE void arrive(known &found, Position at, const state & /*own*/) {
            found.ties.low = found.ties.high = at;
        }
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
        if (!keys.is_settled())
            keys.template cut_by_odds<order>();
        const Position last = Position(n - 1);
        const Weight tied = keys.through - keys.before, left = keys.target - keys.before;
        found.ties = found.ties.between(is_whole ? last : 0, last, tied, smaller(left, tied), n);
        if (keys.is_settled() && !found.ties.is_settled())
            found.ties.cut_evenly();
    }
};

template <class Position, int More> struct count_goal {
    using weight = Position;
    static constexpr weight scale = 1;

    template <class K> static OPGEN_INLINE weight weight_of(K /*k*/) { return 1; }
    template <class K> static OPGEN_INLINE row_argument wanted(K k) {
        static_assert(std::is_integral_v<K>, "k is an integer");
        return row_argument::of(convert<i64>(k));
    }
    static OPGEN_INLINE weight target(row_argument wanted, weight n) {
        const i64 k = wanted.as<i64>();
        return weight(k < 0 ? 0 : k < i64(n) ? k + More : n);
    }
};

template <class W> struct mass_goal {
    using weight = double;
    static constexpr weight scale = weight_scale<W>;

    template <class S> static OPGEN_INLINE double weight_of(W own, S /*share*/) {
        return weight_from(own);
    }
    template <class S> static OPGEN_INLINE row_argument wanted(W /*weight*/, S share) {
        return row_argument::of(double(share));
    }
    static OPGEN_INLINE double target(row_argument wanted, double total) {
        const double share = wanted.as<double>();
        return share > 1 ? highest<double>() : share * total;
    }
};

template <class Goal, class Position, class X>
struct top_search : threshold_search<Goal, Position, X, true> {
    using base = threshold_search<Goal, Position, X, true>;
    using result = bool;

    template <class... More>
    static OPGEN_INLINE bool result_at(const typename base::known &found, i64 i, X x, More...) {
        using ranked = rank<key_t<X>, Position>;
        const ranked end =
            either(found.is_empty, ranked{}, ranked{found.ties.high + 1, found.keys.high});
        const bool is_sure = OPGEN_ARCH != 0 && found.takes_all; // which a CPU would not vectorise
        return is_sure | ranked{Position(i), base::order::of(x)}.precedes(end);
    }
};

struct row_top : search_way<3> {
    static constexpr bool locates = true;

    template <class Position, class X, class K>
    using of = top_search<count_goal<Position, 0>, Position, X>;

    template <class K> static OPGEN_INLINE bool allows(K k, i64 /*n*/) { return !is_negative(k); }
};

struct row_top_mass : search_way<3> {
    static constexpr bool locates = true;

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

} // namespace opgen
