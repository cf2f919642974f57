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
    static OPGEN_INLINE weights weigh(i64 i, Position cut, W weight, bool is_allowed = true) {
        const double own = weight_from(weight, is_allowed);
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
            return {shared::weigh(i, beyond_row<Position>, w), bit_cast<i64>(double(u))};
        }
        static OPGEN_INLINE void finish(const state &acc, i64 n, known &found) {
            found.at = shared::start(acc.all, bit_cast<double>(acc.wanted), n);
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
// it in the order. If they reach the share, the next draw is among them.
template <class Position, class X, class W> struct sample_search {
    using shared = draw_stage<Position, W>;
    using weights = typename shared::weights;
    using order = ordering<X, true>;
    using Key = key_t<X>;
    using ranked = rank<Key, Position>;
    using result = i64;

    enum class step : int { drawing, weighing, done };

    struct known {
        bracket<Position, double> at;
        ranked candidate;
        double limit; // of the weight that may precede a sample
        u64 seed;
        u32 draws;
        step next;
    };

    // Of the elements that precede the candidate.
    struct sums {
        weights allowed;
        double whole;
        Key key; // of the next candidate, once its position is settled
        using opgen_fields = fields<&sums::allowed, &sums::whole, &sums::key>;

        OPGEN_INLINE sums with(const sums &more) const {
            return {allowed.with(more.allowed), whole + more.whole, smaller(key, more.key)};
        }
        OPGEN_INLINE sums for_weighing() const { return {shared::without_ends(allowed), whole, 0}; }
    };

    struct any_stage : exact_fold, shared {
        static OPGEN_INLINE bool is_settled(const known &found) { return found.next == step::done; }
        static OPGEN_INLINE bool seeks(const known &found) { return found.next == step::drawing; }
    };

    template <int Stage, class = void> struct stage;

    template <class Void> struct stage<0, Void> : any_stage {
        struct state {
            sums all;
            u64 seed, share; // the bits of a double
            using opgen_fields = fields<&state::all, &state::seed, &state::share>;
        };

        static OPGEN_INLINE state identity(i64 /*n*/) { return {nothing(), 0, 0}; }
        template <class Allowed, class Seed, class Share>
        static OPGEN_INLINE state load(const known &, i64 i, X x, W w, Allowed is_allowed,
                                       Seed seed, Share share) {
            static_assert(std::is_integral_v<Seed>, "a seed is an integer");
            return {{shared::weigh(i, beyond_row<Position>, w, is_allowed != 0), weight_from(w),
                     order::of(x)},
                    u64(seed),
                    bit_cast<u64>(double(share))};
        }
        static OPGEN_INLINE state combine(const state &a, const state &b, i64 /*n*/) {
            return {a.all.with(b.all), a.seed | b.seed, a.share | b.share};
        }
        static OPGEN_INLINE void finish(const state &acc, i64 n, known &found) {
            const double share = bit_cast<double>(acc.share);
            found.limit = share > 1 ? highest<double>() : share * acc.all.whole * shared::scale;
            found.candidate = ranked::last();
            found.seed = acc.seed;
            found.draws = 0;
            draw(found, acc.all.allowed, n);
        }
        static OPGEN_INLINE const weights &tally_in(const state &acc) { return acc.all.allowed; }
        static OPGEN_INLINE state for_weighing(const state &acc) {
            return {acc.all.for_weighing(), acc.seed, acc.share};
        }
        static OPGEN_INLINE void arrive(known &found, Position at, const state &own) {
            propose(found, {at, own.all.key});
        }
    };

    template <class Void> struct stage<1, Void> : any_stage {
        using state = sums;

        static OPGEN_INLINE sums identity(i64 /*n*/) { return nothing(); }
        template <class Allowed, class... More>
        static OPGEN_INLINE sums load(const known &found, i64 i, X x, W w, Allowed is_allowed,
                                      More...) {
            const ranked own = {Position(i), order::of(x)};
            const bool precedes = own.precedes(found.candidate);
            const Position slack = found.at.cut == beyond_row<Position> ? beyond_row<Position> : 0;
            const bool is_next =
                own.at - found.at.high <= slack; // any may be, for a kernel that locates
            return {shared::weigh(i, found.at.cut, w, precedes & (is_allowed != 0)),
                    weight_from(w, precedes), is_next ? own.key : ~Key(0)};
        }
        static OPGEN_INLINE sums combine(const sums &a, const sums &b, i64 /*n*/) {
            return a.with(b);
        }
        static OPGEN_INLINE void finish(const sums &acc, i64 n, known &found) {
            if (found.next == step::weighing) {
                if (acc.whole > 0 && acc.whole * shared::scale >= found.limit)
                    draw(found, acc.allowed, n);
                else
                    found.next = step::done;
            } else if (found.at.is_settled()) {
                propose(found, {found.at.high, acc.key});
            } else {
                found.at.narrow(acc.allowed, shared::scale);
                found.at.cut_evenly();
            }
        }
        static OPGEN_INLINE const weights &tally_in(const sums &acc) { return acc.allowed; }
        static OPGEN_INLINE sums for_weighing(const sums &acc) { return acc.for_weighing(); }
        static OPGEN_INLINE void arrive(known &found, Position at, const sums &own) {
            propose(found, {at, own.key});
        }
    };

    template <class... Any> static OPGEN_INLINE i64 result_at(const known &found, Any...) {
        return found.at.total > 0 ? i64(found.candidate.at) : -1;
    }

  private:
    static OPGEN_INLINE sums nothing() { return {weights::of_nothing(), 0, ~Key(0)}; }

    static OPGEN_INLINE void draw(known &found, const weights &allowed, i64 n) {
        found.at = shared::start(allowed, opgen::random_uniform64(found.seed, found.draws++), n);
        found.next = allowed.before > 0 ? step::drawing : step::done;
    }

    static OPGEN_INLINE void propose(known &found, const ranked &candidate) {
        found.candidate = candidate;
        found.at.cut = beyond_row<Position>;
        found.next = found.limit == highest<double>() ? step::done : step::weighing;
    }
};

struct row_sample : search_way<2> {
    static constexpr int most_bytes = 56;
    static constexpr bool locates = true, has_no_bound = true;

    template <class Position, class X, class W, class Allowed, class Seed, class Share>
    using of = sample_search<Position, X, W>;

    template <class S> static OPGEN_INLINE bool allows(S share, i64 /*n*/) {
        return share >= 0 || share < 0;
    }
};

} // namespace opgen
