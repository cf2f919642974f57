// The gradient of a ROW. Its body runs with a direction for each wanted input, and one for each
// part of a collective's result. One more pass sums all that the chain rule needs over the row, and
// the rule then runs from the last collective to the first.
#pragma once

#include "helpers.hpp"

#include <opgen/kernel/passes.hpp>

namespace opgen::duals {

constexpr int the_outputs = -1, its_ties = -1;

// A sum over the row: of the slope of what a part is given, or of the outputs, in a direction.
template <int Of, int Direction> struct row_slope {};

// Stands in for `opgen_row`. The first `Count` collectives of `Op` are the body's own. `Attached`
// has a bit for each of those that is not detached.
template <class Op, class Pass, class Dual, int Inputs, int Count, u32 Attached>
class tape : public row_place {
    using C = typename Dual::number;
    using slopes_t = typename Dual::slopes_t;
    template <int Number> using way = typename passes<Op>::template at<Number>::way;
    template <int Number, class... Way>
    static constexpr bool is = (std::is_same_v<way<Number>, Way> || ...);
    // The parts of all the collectives are numbered in turn.
    template <int Number> static constexpr int first_part() {
        if constexpr (Number == 0)
            return 0;
        else
            return first_part<Number - 1>() + way<Number - 1>::parts;
    }
    template <int Part, int Number = 0> static constexpr int owner_of() {
        if constexpr (Part < first_part<Number + 1>())
            return Number;
        else
            return owner_of<Part, Number + 1>();
    }
    static constexpr int parts = first_part<Count>();

    template <int Number>
    static constexpr bool has_ties = way<Number>::gradient == carrying::to_ties;
    template <int Number> static constexpr bool is_mean = is<Number, row_mean, row_rms, row_var>;

    Pass &pass;
    slopes_t given[parts + 1] = {}; // to each by this element
    bool is_tied[parts + 1] = {};
    slopes_t of_element = {}, of_row = {};

  public:
    static constexpr bool knows_all = Pass::knows_all;

    OPGEN_INLINE explicit tape(Pass &pass) : row_place(pass), pass(pass) {}

    template <int Number, class... X> OPGEN_INLINE auto opgen_take(const X &...x) {
        const auto result = pass.template opgen_take<Number>(value_of(x)...);
        if constexpr (way<Number>::gradient == carrying::by_position)
            return with_parts<first_part<Number>()>(result, last_of(x...));
        else
            return with_slope<Number>(result, x...);
    }
    OPGEN_INLINE bool opgen_is_done() const { return pass.opgen_is_done(); }

    OPGEN_INLINE void add_element(const slopes_t &more) { of_element = of_element + more; }
    OPGEN_INLINE void add_row(const slopes_t &more) { of_row = of_row + more; }

    // The sums are the collectives that follow the body's.
    template <class... Sum> OPGEN_INLINE auto reverse(types<Sum...> sums) {
        return reverse(sums, std::index_sequence_for<Sum...>());
    }

    OPGEN_INLINE C for_element(int direction) const { return of_element.in[direction].value(); }
    OPGEN_INLINE C for_row(int direction) const { return of_row.in[direction].value(); }

  private:
    template <int Number, class Result, class X, class... More>
    OPGEN_INLINE auto with_slope(const Result &result, [[maybe_unused]] const X &x,
                                 const More &...) {
        if constexpr (way<Number>::gradient != carrying::nothing && is_dual<X>) {
            constexpr int part = first_part<Number>();
            // A NaN always wins an extreme, and so needs no second test.
            is_tied[part] = x.value == result ||
                            (is_nan(x.value) && (!way<Number>::is_search || is_nan(result)));
            given[part] = !has_ties<Number> || is_tied[part] ? x.rise : slopes_t();
            if constexpr (is<Number, row_rms>)
                given[part] = given[part] * (x.value * (result == 0 ? 0 : reciprocal(result)));
            if constexpr (is<Number, row_var>)
                given[part] = given[part] * (x.value - pass.template opgen_mean_in<Number>());
            return Dual::template along<Inputs + part>(result);
        } else {
            return result;
        }
    }

    template <class X, class... More>
    static OPGEN_INLINE const auto &last_of(const X &x, const More &...more) {
        if constexpr (sizeof...(More) == 0)
            return x;
        else
            return last_of(more...);
    }

    template <int First, template <class, int> class Best, class Value, int K, class X>
    OPGEN_INLINE auto with_parts(const Best<Value, K> &best, [[maybe_unused]] const X &x) {
        if constexpr (is_dual<X>) {
            Best<Dual, K> lifted;
            OPGEN_UNROLL
            for (int k = 0; k < K; k++) {
                given[First + k] = i == best.at[k] ? x.rise : slopes_t();
                lifted.at[k] = best.at[k];
                lifted.value[k] = best.value[k];
                lifted.value[k].rise.in[Inputs + First + k] = {1, true};
            }
            return lifted;
        } else {
            return best;
        }
    }

    template <class... Sum, size_t... At>
    OPGEN_INLINE auto reverse(types<Sum...>, std::index_sequence<At...>) {
        [[maybe_unused]] const C totals[] = {pass.template opgen_take<Count + At>(term(Sum()))...,
                                             0};
        (add_total<the_outputs>(Sum(), {1, true}, totals[At]), ...);
        pass_back<parts - 1, Sum...>(totals, std::index_sequence<At...>());
    }

    template <int Part, class... Sum, size_t... At>
    OPGEN_INLINE void pass_back([[maybe_unused]] const C *totals, std::index_sequence<At...>) {
        if constexpr (Part >= 0) {
            const slope<C> weight = weight_of<Part>((C(0) + ... + ties<Part>(Sum(), totals[At])));
            // Where a branch decides whether the weight is live, a zero costs the least.
            if constexpr (Attached >> owner_of<Part>() & 1)
                of_element = of_element + given[Part] * weight.value();
            (add_total<Part>(Sum(), weight, totals[At]), ...);
            pass_back<Part - 1, Sum...>(totals, std::index_sequence<At...>());
        }
    }

    template <int Of, int Direction> OPGEN_INLINE C term(row_slope<Of, Direction>) const {
        if constexpr (Of == the_outputs)
            return of_element.in[Direction].value();
        else if constexpr (Direction == its_ties)
            return is_tied[Of] ? 1 : 0;
        else
            return given[Of].in[Direction].value();
    }

    template <int Part, int Of, int Direction>
    static OPGEN_INLINE C ties(row_slope<Of, Direction>, C total) {
        return Of == Part && Direction == its_ties ? total : 0;
    }

    // The gradient of what each element gives to a part.
    template <int Part> OPGEN_INLINE slope<C> weight_of(C tied) const {
        constexpr int number = owner_of<Part>();
        const slope<C> &whole = of_row.in[Inputs + Part];
        return has_ties<number>  ? whole.times(reciprocal(tied))
               : is_mean<number> ? whole.times((is<number, row_var> ? 2 : 1) * reciprocal(C(n)))
                                 : whole;
    }

    template <int Part, int Of, int Direction>
    OPGEN_INLINE void add_total(row_slope<Of, Direction>, [[maybe_unused]] const slope<C> &weight,
                                [[maybe_unused]] C total) {
        if constexpr (Of == Part && Direction != its_ties)
            of_row.in[Direction] = of_row.in[Direction] + weight.times(total);
    }
};

} // namespace opgen::duals
