// A fold keeps the min or max of floats as an integer. With NaN and two zeros to mind, comparing
// floats takes six instructions, most of which the next step would have to wait for.
#pragma once

#include <opgen/kernel/builtin.hpp>

namespace opgen::cpu {

template <class Builtin>
constexpr bool is_extreme =
    std::is_same_v<Builtin, builtin::min> || std::is_same_v<Builtin, builtin::max>;

// What stands for a state while it is combined. Any other stands for itself.
template <class Builtin, class State, bool = is_extreme<Builtin> &&std::is_floating_point_v<State>>
struct ranking {
    using rank = State;

    static OPGEN_INLINE rank rank_of(const State &state) { return state; }
    static OPGEN_INLINE State state_of(const rank &own) { return own; }
};

// Ranks go from one infinity to the other, with -0 below 0. The NaNs lie beyond both, until an
// offset wraps those of the losing end round to the winning one. The identity's rank is then the
// integers' own identity.
template <class Builtin, class F> struct ranking<Builtin, F, true> {
    using bits = bits_t<F>;
    using rank = std::make_signed_t<bits>;

    static OPGEN_INLINE rank rank_of(F x) { return rank(turned(encode<F>(x)) + offset()); }
    static OPGEN_INLINE F state_of(rank own) { return decode<F>(turned(bits(own) - offset())); }

  private:
    static OPGEN_INLINE bits offset() {
        const bits nans = bits(highest<rank>()) - encode<F>(highest<F>());
        return std::is_same_v<Builtin, builtin::min> ? nans : -nans;
    }
    // A negative float's bits rise as it falls.
    static OPGEN_INLINE bits turned(bits x) {
        return x ^ (bits(rank(x) >> (8 * sizeof x - 1)) & bits(highest<rank>()));
    }
};

} // namespace opgen::cpu
