// row_draw and row_sample, which invert a running sum of weights. The keys of their brackets are
// the positions of the positive weights.
#pragma once

#include "stages.hpp"

#include <opgen/kernel/random.hpp>

namespace opgen {

// What each stage of a draw shares. Its `known` has the bracket `at`.
template <class Position, class W> struct draw_stage {
    using weights = tally<Position, double>;
    static constexpr bool locates = true;
    static constexpr double scale = weight_scale<W>;

    template <class Known> static OPGEN_INLINE auto &positions(Known &found) { return found.at; }

    // Only a positive weight takes part. GCC vectorises that as a mask, and not as a bool.
    static OPGEN_INLINE weights weigh(i64 i, Position cut, W weight, bool counts = true) {
        const double own = weight_from(weight, counts);
        const Position mask = Position(-bit_cast<i64>(own) >> 63), distance = Position(i) - cut;
        return {Position(i) < cut ? own : 0, distance | ~mask, distance & mask};
    }

    // Its ends then say only whether any weight is positive.
    static OPGEN_INLINE weights without_ends(const weights &all) {
        return all.before > 0 ? weights{all.before, 1, 2} : weights::of_nothing();
    }

    // `all` were weighed with a cut beyond the row. To exceed a sum is to reach the next number.
    static OPGEN_INLINE bracket<Position, double> start(const weights &all, double u, i64 n) {
        const double total = all.before * scale;
        const double target = bit_cast<double>(bit_cast<u64>(u * total + 0) + 1);
        const Position first = all.least - 1, last = total > 0 ? all.most - 1 : first;
        auto at = bracket<Position, double>::between(first, last, total, target, n);
        at.cut_evenly();
        return at;
    }
};

template <class Position, class W> struct draw_search {
    using shared = draw_stage<Position, W>;
    using weights = typename shared::weights;
    using result = i64;

    struct known {
        bracket<Position, double> at;
    };

    struct any_stage : shared {
        static OPGEN_INLINE bool is_settled(const known &found) { return found.at.is_settled(); }
        static OPGEN_INLINE bool seeks(const known &found) { return !is_settled(found); }
        template <class State>
        static OPGEN_INLINE void arrive(known &found, Position at, const State & /*own*/) {
            found.at.low = found.at.high = at;
        }
    };

    template <int Stage, class = void> struct stage;

    template <class Void> struct stage<0, Void> : survey_fold<Position, double>, any_stage {
        using state = typename survey_fold<Position, double>::state;

        template <class U> static OPGEN_INLINE state load(const known &, i64 i, W w, U u) {
            return {shared::weigh(i, beyond_row<Position>, w), row_argument::of(double(u))};
        }
        static OPGEN_INLINE void finish(const state &acc, i64 n, known &found) {
            found.at = shared::start(acc.all, acc.wanted.template as<double>(), n);
        }
        static OPGEN_INLINE const weights &tally_in(const state &acc) { return acc.all; }
        static OPGEN_INLINE state for_weighing(const state &acc) {
            return {shared::without_ends(acc.all), acc.wanted};
        }
    };

    template <class Void> struct stage<1, Void> : round_fold<Position, double>, any_stage {
        template <class U> static OPGEN_INLINE weights load(const known &found, i64 i, W w, U) {
            return shared::weigh(i, found.at.cut, w);
        }
        static OPGEN_INLINE void finish(const weights &acc, i64 /*n*/, known &found) {
            found.at.narrow(acc, shared::scale);
            found.at.cut_evenly();
        }
        static OPGEN_INLINE const weights &tally_in(const weights &acc) { return acc; }
        static OPGEN_INLINE weights for_weighing(const weights &acc) {
            return shared::without_ends(acc);
        }
    };

    template <class U> static OPGEN_INLINE i64 result_at(const known &found, i64, W, U) {
        return found.at.total > 0 ? i64(found.at.high) : -1;
    }
};

struct row_draw : search_way<2> {
    static constexpr bool locates = true;

    template <class Position, class W, class U> using of = draw_search<Position, W>;

    template <class U> static OPGEN_INLINE bool allows(U u, i64 /*n*/) { return u >= 0 && u < 1; }
};

// Rejection sampling, which needs no threshold. It draws a candidate, and weighs all that precede
// it in the order. If they reach the share, the next draw is among them. A candidate below `least`
// is followed by a draw among those that are not.
template <class Position, class X, class W> struct sample_search {
    using shared = draw_stage<Position, W>;
    using weights = typename shared::weights;
    using order = ordering<X, true>;
    using Key = key_t<X>;
    using ranked = rank<Key, Position>;
    using result = i64;

    enum class step : int { drawing, judging, excluding, done };

    struct known {
        bracket<Position, double> at;
        ranked candidate;
        double limit; // of the weight that may precede a sample
        u64 seed;
        Key last; // that may be drawn
        u32 draws;
        step next;
    };

    // Of the elements that precede the candidate.
    struct sums {
        weights all;
        Key key; // of the next candidate, once its position is settled
        using opgen_fields = fields<&sums::all, &sums::key>;

        static OPGEN_INLINE sums of_nothing() { return {weights::of_nothing(), ~Key(0)}; }
        OPGEN_INLINE sums with(const sums &more) const {
            return {all.with(more.all), smaller(key, more.key)};
        }
        OPGEN_INLINE sums for_weighing() const { return {shared::without_ends(all), 0}; }
#if OPGEN_ARCH >= 800
        __device__ __forceinline__ sums over_warp() const {
            return {all.over_warp(), least_over_warp(key)};
        }
#endif
    };

    struct any_stage : exact_fold, shared {
        static OPGEN_INLINE bool is_settled(const known &found) { return found.next == step::done; }
        static OPGEN_INLINE bool seeks(const known &found) { return found.next == step::drawing; }
    };

    template <int Stage, class = void> struct stage;

    template <class Void> struct stage<0, Void> : any_stage {
        struct state {
            sums row;
            row_argument least, seed, share;
            using opgen_fields = fields<&state::row, &state::least, &state::seed, &state::share>;
#if OPGEN_ARCH >= 800
            __device__ __forceinline__ state over_warp() const {
                return {row.over_warp(), least.over_warp(), seed.over_warp(), share.over_warp()};
            }
#endif
        };

        static OPGEN_INLINE state identity(i64 /*n*/) {
            return {sums::of_nothing(), {}, {}, {}};
        }
        template <class Least, class Seed, class Share>
        static OPGEN_INLINE state load(const known &, i64 i, X x, W w, Least least, Seed seed,
                                       Share share) {
            static_assert(std::is_integral_v<Seed>, "a seed is an integer");
            return {{shared::weigh(i, beyond_row<Position>, w), order::of(x)},
                    row_argument::of(convert<X>(least)),
                    row_argument::of(u64(seed)),
                    row_argument::of(double(share))};
        }
        static OPGEN_INLINE state combine(const state &a, const state &b, i64 /*n*/) {
            return {a.row.with(b.row), a.least.with(b.least), a.seed.with(b.seed),
                    a.share.with(b.share)};
        }
        static OPGEN_INLINE void finish(const state &acc, i64 n, known &found) {
            const double share = acc.share.template as<double>();
            found.limit =
                share > 1 ? highest<double>() : share * acc.row.all.before * shared::scale;
            found.candidate = ranked::last();
            found.seed = acc.seed.bits;
            found.last = order::of(acc.least.template as<X>());
            found.draws = 0;
            draw(found, acc.row.all, n);
        }
        static OPGEN_INLINE const weights &tally_in(const state &acc) {
            return acc.row.all;
        }
        static OPGEN_INLINE state for_weighing(const state &acc) {
            return {acc.row.for_weighing(), acc.least, acc.seed, acc.share};
        }
        static OPGEN_INLINE void arrive(known &found, Position at, const state &own) {
            propose(found, {at, own.row.key}, own.row.all.before * shared::scale);
        }
    };

    template <class Void> struct stage<1, Void> : any_stage {
        using state = sums;

        static OPGEN_INLINE sums identity(i64 /*n*/) { return sums::of_nothing(); }
        template <class... More>
        static OPGEN_INLINE sums load(const known &found, i64 i, X x, W w, More...) {
            const ranked own = {Position(i), order::of(x)};
            // Any element may be the next candidate, for a kernel that locates.
            const Position slack = found.at.cut == beyond_row<Position> ? beyond_row<Position> : 0;
            return {shared::weigh(i, found.at.cut, w, own.precedes(found.candidate)),
                    own.at - found.at.high <= slack ? own.key : ~Key(0)};
        }
        static OPGEN_INLINE sums combine(const sums &a, const sums &b, i64 /*n*/) {
            return a.with(b);
        }
        static OPGEN_INLINE void finish(const sums &acc, i64 n, known &found) {
            const double earlier = acc.all.before * shared::scale;
            if (found.next == step::judging && !(earlier > 0 && earlier >= found.limit)) {
                found.next = step::done;
            } else if (found.next != step::drawing) {
                draw(found, acc.all, n);
            } else if (found.at.is_settled()) {
                propose(found, {found.at.high, acc.key}, found.at.through - found.at.before);
            } else {
                found.at.narrow(acc.all, shared::scale);
                found.at.cut_evenly();
            }
        }
        static OPGEN_INLINE const weights &tally_in(const sums &acc) { return acc.all; }
        static OPGEN_INLINE sums for_weighing(const sums &acc) { return acc.for_weighing(); }
        static OPGEN_INLINE void arrive(known &found, Position at, const sums &own) {
            propose(found, {at, own.key}, own.all.before * shared::scale);
        }
    };

    template <class... Any> static OPGEN_INLINE i64 result_at(const known &found, Any...) {
        return found.at.total > 0 ? i64(found.candidate.at) : -1;
    }

  private:
    static OPGEN_INLINE void draw(known &found, const weights &among, i64 n) {
        found.at = shared::start(among, opgen::random_uniform64(found.seed, found.draws++), n);
        found.next = among.before > 0 ? step::drawing : step::done;
    }

    // A candidate needs no pass if all the others together fall short of the limit, as they mostly
    // do beside a model's likeliest token.
    static OPGEN_INLINE void propose(known &found, const ranked &candidate, double weight) {
        const bool is_below = candidate.key > found.last;
        found.candidate = either(is_below, ranked{beyond_row<Position>, found.last}, candidate);
        found.at.cut = beyond_row<Position>;
        found.next = is_below                                ? step::excluding
                     : found.at.total - weight < found.limit ? step::done
                                                             : step::judging;
    }
};

struct row_sample : search_way<2> {
    static constexpr int most_bytes = 56;
    static constexpr bool locates = true, has_no_bound = true;

    template <class Position, class X, class W, class Least, class Seed, class Share>
    using of = sample_search<Position, X, W>;

    template <class S> static OPGEN_INLINE bool allows(S share, i64 /*n*/) {
        return share >= 0 || share < 0;
    }
};

} // namespace opgen
