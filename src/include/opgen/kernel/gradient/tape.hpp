// The gradient of a ROW. Its body runs with a direction for each wanted input, and one for each
// collective's result. One more pass sums all that the chain rule needs over the row, and the rule
// then runs from the last collective to the first.
#pragma once

#include "helpers.hpp"

#include <opgen/kernel/passes.hpp>

namespace opgen::duals {

constexpr int the_outputs = -1, its_ties = -1;

// A sum over the row: of the slope of a collective's argument, or of the outputs, in a direction.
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
    template <int Number> static constexpr bool is_extreme = is<Number, row_max, row_min>;
    template <int Number> static constexpr bool is_mean = is<Number, row_mean, row_rms, row_var>;

    Pass &pass;
    slopes_t given[Count + 1] = {}; // to each collective by this element
    bool is_tied[Count + 1] = {};
    slopes_t of_element = {}, of_row = {};

  public:
    static constexpr bool knows_all = Pass::knows_all;

    OPGEN_INLINE explicit tape(Pass &pass) : row_place(pass), pass(pass) {}

    template <int Number, class... X> OPGEN_INLINE auto opgen_take(const X &...x) {
        const auto result = pass.template opgen_take<Number>(value_of(x)...);
        if constexpr (std::is_base_of_v<plain_way, way<Number>> && (is_dual<X> && ...)) {
            is_tied[Number] = ((x.value == result || is_nan(x.value)) && ...);
            given[Number] = !is_extreme<Number> || is_tied[Number] ? (x.rise, ...) : slopes_t();
            if constexpr (is<Number, row_rms>)
                given[Number] =
                    given[Number] * ((x.value, ...) * (result == 0 ? 0 : reciprocal(result)));
            if constexpr (is<Number, row_var>)
                given[Number] =
                    given[Number] * ((x.value, ...) - pass.template opgen_mean_in<Number>());
            return Dual::template along<Inputs + Number>(result);
        } else {
            return result;
        }
    }
    OPGEN_INLINE bool opgen_is_done() const { return pass.opgen_is_done(); }

    OPGEN_INLINE void add_element(const Dual &output, C gradient) {
        of_element = of_element + output.rise * gradient;
    }
    OPGEN_INLINE void add_row(const Dual &output, C gradient) {
        of_row = of_row + output.rise * gradient;
    }

    // The sums are the collectives that follow the body's.
    template <class... Sum> OPGEN_INLINE auto reverse(types<Sum...> sums) {
        return reverse(sums, std::index_sequence_for<Sum...>());
    }

    template <int Direction> OPGEN_INLINE C for_element() const {
        return of_element.in[Direction].value();
    }
    template <int Direction> OPGEN_INLINE C for_row() const { return of_row.in[Direction].value(); }

  private:
    template <class... Sum, size_t... At>
    OPGEN_INLINE auto reverse(types<Sum...>, std::index_sequence<At...>) {
        [[maybe_unused]] const C totals[] = {pass.template opgen_take<Count + At>(term(Sum()))...,
                                             0};
        (add_total<the_outputs>(Sum(), {1, true}, totals[At]), ...);
        pass_back<Count - 1, Sum...>(totals, std::index_sequence<At...>());
    }

    template <int Number, class... Sum, size_t... At>
    OPGEN_INLINE void pass_back([[maybe_unused]] const C *totals, std::index_sequence<At...>) {
        if constexpr (Number >= 0) {
            const slope<C> weight =
                weight_of<Number>((C(0) + ... + ties<Number>(Sum(), totals[At])));
            // Where a branch decides whether the weight is live, a zero costs the least.
            if constexpr (Attached >> Number & 1)
                of_element = of_element + given[Number] * weight.value();
            (add_total<Number>(Sum(), weight, totals[At]), ...);
            pass_back<Number - 1, Sum...>(totals, std::index_sequence<At...>());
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

    template <int Number, int Of, int Direction>
    static OPGEN_INLINE C ties(row_slope<Of, Direction>, C total) {
        return Of == Number && Direction == its_ties ? total : 0;
    }

    // The gradient of what each element gives to a collective.
    template <int Number> OPGEN_INLINE slope<C> weight_of(C tied) const {
        const slope<C> &whole = of_row.in[Inputs + Number];
        return is_extreme<Number> ? whole.times(reciprocal(tied))
               : is_mean<Number>  ? whole.times((is<Number, row_var> ? 2 : 1) * reciprocal(C(n)))
                                  : whole;
    }

    template <int Number, int Of, int Direction>
    OPGEN_INLINE void add_total(row_slope<Of, Direction>, [[maybe_unused]] const slope<C> &weight,
                                [[maybe_unused]] C total) {
        if constexpr (Of == Number && Direction != its_ties)
            of_row.in[Direction] = of_row.in[Direction] + weight.times(total);
    }
};

} // namespace opgen::duals
