// Finds the first key at which a row's running weight reaches a target, by folds alone. Each round
// weighs the keys before a cut, and the answer's bracket shrinks to the keys beside that cut.
// Cuts are guessed by regula falsi, so a round or two go to each factor of ten in the row's length.
// The answer does not depend on the guesses.
#pragma once

#include <opgen/kernel/order.hpp>

namespace opgen {

// What a round learns. Distances from the cut wrap round, so the least is that of the first key
// from the cut on, and the most is that of the last key before it.
template <class Key, class Weight> struct tally {
    Weight before;
    Key least, most;
    using opgen_fields = fields<&tally::before, &tally::least, &tally::most>;

    static OPGEN_INLINE tally of_nothing() { return {0, ~Key(0), 0}; }
    static OPGEN_INLINE tally of(Key key, Key cut, Weight weight, bool takes_part = true) {
        Key distance = key - cut;
        Weight before = key < cut ? weight : 0;
#if OPGEN_ARCH
        if constexpr (sizeof(Key) + sizeof(Weight) == 8) { // The borrow spares a comparison.
            asm("sub.cc.u32 %0, %2, %3; subc.u32 %1, 0, 0;"
                : "=r"(distance), "=r"(before)
                : "r"(key), "r"(cut));
            before = -before * weight;
        }
#endif
        return {takes_part ? before : 0, takes_part ? distance : ~Key(0),
                takes_part ? distance : 0};
    }
    OPGEN_INLINE tally with(const tally &more) const {
        return {before + more.before, smaller(least, more.least),
                most > more.most ? most : more.most};
    }
#if OPGEN_ARCH >= 800
    __device__ __forceinline__ tally over_warp() const {
        return {sum_over_warp(before), least_over_warp(least), Key(~least_over_warp(Key(~most)))};
    }
#endif
};

// log(1 + x), roughly.
OPGEN_INLINE float rough_log1p(float x) {
    return x < 0.01f ? x : quick_log(1 + x);
}

OPGEN_INLINE float rough_ratio(float a, float b) {
#if OPGEN_ARCH
    return __fdividef(a, b);
#else
    return a / b;
#endif
}

template <class Key, class Weight> struct bracket {
    static constexpr int guessed_rounds = OPGEN_MOST_ROUNDS - 64; // the rest halve the keys

    Weight before, through; // of the keys below `low`, and of those up to `high`
    Weight target, total;
    Key low, high, cut;
    float half_element; // of the mean weight
    int rounds, streak; // of rounds that have moved `low`; or `high`, if it is negative
    int stalls;         // of rounds in a row that have gained little

    static OPGEN_INLINE bracket between(Key low, Key high, Weight total, Weight target, i64 n) {
        return {0, total, target, total, low, high, high, rough_ratio(float(total), 2 * float(n)),
                0, 0,     0};
    }

    OPGEN_INLINE bool is_settled() const { return low >= high; }

    OPGEN_INLINE void narrow(const tally<Key, Weight> &found, Weight scale) {
        const Weight weighed = found.before * scale;
        const Key next = cut + found.least, last = cut + found.most;
        const bool has_earlier = last < cut, has_later = next >= cut;
        const float span = float(through - before);
        if (found.least > found.most) { // nothing took part
            low = high;
        } else if (!has_earlier || !has_later) { // so those two are the ends of them all
            low = next > low ? next : low;
            high = smaller(high, last);
        } else if (weighed >= target) {
            high = last, through = weighed, streak = smaller(streak, 0) - 1;
        } else {
            low = next, before = weighed, streak = (streak > 0 ? streak : 0) + 1;
        }
        stalls = float(through - before) > 0.9f * span ? stalls + 1 : 0;
        rounds++;
    }

    // The keys are those of `Order`'s numbers. The log-odds of a running weight are nearly straight
    // for most distributions, in their tails too.
    template <class Order> OPGEN_INLINE void cut_by_odds() {
        const float span = float(through - before), half = smaller(half_element, span / 4);
        const float whole = span - 2 * half, all = float(total);
        const float part = clamp(float(target - before) - half, 0.0f, whole);
        const float first = float(before) + half, rest = float(total - through) + half;
        const float ahead =
            rough_log1p(rough_ratio(part, first) * rough_ratio(all, rest + whole - part));
        const float behind =
            rough_log1p(rough_ratio(whole - part, first + part) * rough_ratio(all, rest));
        const float share = share_of(ahead, behind);
        const auto from = Order::number(low), to = Order::number(high);
        if constexpr (std::is_floating_point_v<decltype(from)>) {
            const auto guess = from + (to - from) * share;
            cut_at(Order::of(guess), guess - guess == 0);
        } else {
            cut_by_share(share);
        }
    }

    // The keys are positions, along which the weight is taken to be even.
    OPGEN_INLINE void cut_evenly() {
        cut_by_share(share_of(float(target - before), float(through - target)));
    }

  private:
    // An end that stays counts for less and less, as in the Illinois method.
    OPGEN_INLINE float share_of(float ahead, float behind) const {
        const float factor = float(1 << smaller(largest_of({streak - 1, -streak - 1}), 24));
        const float own = streak > 0 ? ahead * factor : ahead;
        return rough_ratio(own, own + (streak > 0 ? behind : behind * factor));
    }

    OPGEN_INLINE void cut_by_share(float share) {
        const bool is_fit = share >= 0 && share <= 1;
        cut_at(low + Key(float(high - low) * (is_fit ? share * 0x1.fffffcp-1f : 0)), is_fit);
    }

    OPGEN_INLINE void cut_at(Key guess, bool is_fit) {
        const bool halves = !is_fit | (stalls >= 2) | (rounds >= guessed_rounds);
        cut = halves ? high - (high - low) / 2 : guess > low ? smaller(guess, high) : low + 1;
    }
};

} // namespace opgen
