// The ways in which a ROW's body folds its row. Each has a member `of`, for the types that it is
// given, which is a fold: an identity, a load, a combine and a finish.
#pragma once

#include "arguments.hpp"
#include "builtin.hpp"

// A body is left once it has given the pass all that it needs, so that no later code meets a result
// that is not yet known. The generator puts this after each statement that has a collective.
#define OPGEN_LEAVE_IF_DONE                                                                        \
    if (opgen_row.opgen_is_done())                                                                 \
    return

// What a body has in place of its `number`-th collective. Where there are statement expressions,
// not even the rest of its statement runs.
#ifdef __CUDACC_RTC__
#define OPGEN_COLLECTIVE(number, ...) (opgen_row.template opgen_take<number>(__VA_ARGS__))
#else
#define OPGEN_COLLECTIVE(number, ...)                                                              \
    ({                                                                                             \
        const auto opgen_result = opgen_row.template opgen_take<number>(__VA_ARGS__);              \
        OPGEN_LEAVE_IF_DONE;                                                                       \
        opgen_result;                                                                              \
    })
#endif

namespace opgen {

// `Argument` is the place in the entry of x, in a plain row_max(x) or row_min(x).
template <int Pass, class Way, int Argument = -1> struct collective {
    static constexpr int pass = Pass, end = Pass + Way::stages, argument = Argument;
    using way = Way;
};

template <class Builtin, class State> struct plain_fold {
    using state = State;
    using result = State;
    static constexpr bool commutes_exactly = true, is_ordered = false;

    static OPGEN_INLINE state identity(i64 /*n*/) { return Builtin::template identity<state>(); }
    static OPGEN_INLINE state load(i64 /*i*/, i64 /*n*/, state x) { return x; }
    static OPGEN_INLINE state combine(state a, state b, i64 /*n*/) {
        return Builtin::combine(a, b);
    }
    static OPGEN_INLINE result finish(state acc, i64 /*n*/) { return acc; }
};

// How a result's gradient reaches the elements.
enum class carrying { nothing, to_all, to_ties, by_position };

// What the host knows of a way, which is not told the types.
struct basic_way {
    static constexpr int most_bytes = 8;                     // of a state
    static constexpr int known_bytes = OPGEN_LARGEST_RESULT; // that later passes need
    static constexpr int stages = 1, parts = 1;              // its passes, and its results
    static constexpr bool is_search = false;                 // see searches/stages.hpp
    static constexpr bool locates = false;                   // in one of its stages
    static constexpr bool has_no_bound = false;              // on its rounds
    static constexpr carrying gradient = carrying::nothing;
};

struct plain_way : basic_way {
    static constexpr carrying gradient = carrying::to_all;
};

struct extreme_way : basic_way {
    static constexpr carrying gradient = carrying::to_ties;
};

struct row_min : extreme_way {
    template <class X> using of = plain_fold<builtin::min, X>;
};

struct row_max : extreme_way {
    template <class X> using of = plain_fold<builtin::max, X>;
};

struct row_sum : plain_way {
    template <class X>
    using integer_t = std::conditional_t<std::is_signed_v<X> || std::is_same_v<X, bool>, i64, u64>;
    template <class X>
    using of = plain_fold<builtin::add, std::conditional_t<std::is_integral_v<X>, integer_t<X>, X>>;
};

struct row_mean : plain_way {
    template <class X, class F = std::conditional_t<std::is_integral_v<X>, double, X>>
    struct mean : plain_fold<builtin::add, F> {
        static OPGEN_INLINE F finish(F acc, i64 n) { return acc / F(n); }
    };
    template <class X> using of = mean<X>;
};

// A whole row waits for these two, so a GPU leaves out their last bit.

template <class F> OPGEN_INLINE F quick_ratio(F x, F count) {
    if constexpr (OPGEN_ARCH != 0 && sizeof(F) == 4)
        return x * quick_reciprocal(count);
    else
        return x / count;
}

template <class F> OPGEN_INLINE F quick_sqrt(F x) {
#if OPGEN_ARCH
    if constexpr (sizeof(F) == 4) {
        asm("sqrt.approx.f32 %0, %0;" : "+f"(x));
        return x;
    } else
#endif
        return ::sqrt(x);
}

// The squares add up at two scales, and the smaller counts only if the other has overflowed.
template <class F> struct root_mean_square {
    struct state {
        F plain, shrunk;
        using opgen_fields = fields<&state::plain, &state::shrunk>;
    };
    using result = F;
    static constexpr bool commutes_exactly = true, is_ordered = false;
    static constexpr F scale = sizeof(F) == 4 ? 0x1p84 : 0x1p600;

    static OPGEN_INLINE state identity(i64 /*n*/) { return {0, 0}; }
    static OPGEN_INLINE state load(i64 /*i*/, i64 /*n*/, F x) {
        constexpr F least = sizeof(F) == 4 ? 0x1p21 : 0x1p89; // or a CPU would stall on underflow
        const F small = (OPGEN_ARCH != 0 ? x : abs(x) > least ? abs(x) : least) * (1 / scale);
        return {x * x, small * small};
    }
    static OPGEN_INLINE state combine(state a, state b, i64 /*n*/) {
        return {a.plain + b.plain, a.shrunk + b.shrunk};
    }
    static OPGEN_INLINE F finish(state acc, i64 n) {
        const bool is_huge = acc.plain == highest<F>();
        return quick_sqrt(quick_ratio(is_huge ? acc.shrunk : acc.plain, F(n))) *
               (is_huge ? scale : 1);
    }
};

struct row_rms : plain_way {
    static constexpr int most_bytes = 16;
    template <class X>
    using of = root_mean_square<std::conditional_t<std::is_integral_v<X>, double, X>>;
};

// Welford's method, with Chan's rule for two parts. It needs no earlier pass for the mean.
template <class F> struct variance {
    struct state {
        F count, mean, squares;
        using opgen_fields = fields<&state::count, &state::mean, &state::squares>;
    };
    using result = F;
    // A gradient needs the mean too.
    struct with_mean {
        F value, mean;
        OPGEN_INLINE explicit operator F() const { return value; }
    };
    static constexpr bool commutes_exactly = false, is_ordered = false;

    static OPGEN_INLINE state identity(i64 /*n*/) { return {0, 0, 0}; }
    static OPGEN_INLINE state load(i64 /*i*/, i64 /*n*/, F x) { return {1, x, F(-0.0)}; }
    static OPGEN_INLINE state combine(state a, state b, i64 /*n*/) {
        const F count = a.count + b.count, step = b.mean - a.mean;
        const F share = a.count == 0 ? 1 : quick_ratio(b.count, count);
        return {count, a.mean + step * share,
                a.squares + b.squares + step * (step * (a.count * share))};
    }
    static OPGEN_INLINE with_mean finish(state acc, i64 n) {
        return {acc.squares / F(n) + acc.mean * 0, acc.mean}; // NaN for a lone infinity
    }
};

struct row_var : plain_way {
    static constexpr int most_bytes = 24;
    template <class X> using of = variance<std::conditional_t<std::is_integral_v<X>, double, X>>;
};

// ---- row_fold -----------------------------------------------------------------------------------

template <class Op, class = typename Op::opgen_inputs, class = typename Op::opgen_outputs,
          class = typename Op::opgen_constants>
struct listed_fold;

// Its only constants are `n`, and requirements that the generator has seen to hold for any row.
template <class Constant> OPGEN_INLINE auto constant_of_row([[maybe_unused]] i64 n) {
    if constexpr (std::is_same_v<Constant, count>)
        return n;
    else
        return requirements{nullptr, nullptr, true};
}

// A REDUCE of the list.
template <class Op, class... In, class Out, class... Constant>
struct listed_fold<Op, group<In...>, group<Out>, group<Constant...>> {
    using state = typename Op::opgen_state;
    using result = compute_t<typename traits<Out>::stored>;
    static constexpr bool commutes_exactly = false, is_ordered = Op::opgen_ordered;

    static OPGEN_INLINE state identity([[maybe_unused]] i64 n) {
        return Op::opgen_identity(constant_of_row<Constant>(n)...);
    }
    template <class... X>
    static OPGEN_INLINE state load([[maybe_unused]] i64 i, [[maybe_unused]] i64 n, X... x) {
        if constexpr (sizeof...(In) > sizeof...(X))
            return Op::opgen_load(x..., i, constant_of_row<Constant>(n)...);
        else
            return Op::opgen_load(x..., constant_of_row<Constant>(n)...);
    }
    static OPGEN_INLINE state combine(const state &a, const state &b, [[maybe_unused]] i64 n) {
        return Op::opgen_combine(a, b, constant_of_row<Constant>(n)...);
    }
    static OPGEN_INLINE result finish(const state &acc, [[maybe_unused]] i64 n) {
        result stored = 0;
        Op::opgen_store(acc, stored, constant_of_row<Constant>(n)...);
        return stored;
    }
};

// How well an input takes an X: as it is, as its compute type, with nothing lost, or not at all.
template <class S, class X> constexpr int fit_of() {
    using C = compute_t<S>;
    return std::is_same_v<canonical_t<S>, canonical_t<X>>                 ? 64
           : std::is_same_v<C, X>                                         ? 16
           : !is_narrow<S> && std::is_same_v<std::common_type_t<C, X>, C> ? 4
                                                                          : 0;
}

template <class Own, class First, class... In, class X, class... More>
constexpr int fit_of(types<group<First, In...>>, types<X, More...>) {
    using S = typename traits<First>::stored;
    if constexpr (sizeof...(More) == 0)
        return fit_of<S, X>() + std::is_same_v<S, Own>;
    else
        return fit_of<S, X>() + fit_of<Own>(types<group<In...>>(), types<More...>());
}

template <int Index, class First, class... Rest> struct nth : nth<Index - 1, Rest...> {};
template <class First, class... Rest> struct nth<0, First, Rest...> { using type = First; };

// Of the REDUCE's instances, takes the one that fits best. Among equals, that of the ROW's own
// type.
template <class Own, class... Op> struct row_fold : basic_way {
    static constexpr int most_bytes = largest_of({int(sizeof(typename Op::opgen_state))...});

    template <class... X> struct choice {
        static constexpr int fits[] = {
            fit_of<Own>(types<typename Op::opgen_inputs>(), types<X...>())...};
        static constexpr int find() {
            int best = 0;
            for (int at = 1; at < int(sizeof...(Op)); at++)
                best = fits[at] > fits[best] ? at : best;
            return best;
        }
        static constexpr int best = find();
    };
    template <class... X> using of = listed_fold<typename nth<choice<X...>::best, Op...>::type>;
};

} // namespace opgen
