// What both back ends do for an opgen_fold_step.
#pragma once

#include "axes.hpp"
#include "folded.hpp"

namespace opgen {

// The values that make one item.
template <class Folded> struct partials_of {
    using C = typename Folded::total;

    const bits_t<C> *first;
    i64 spacing, neighbours; // so many items from this one on have their values side by side
    int count;

    OPGEN_INLINE partials_of(const opgen_fold_step &step, i64 item) : spacing(step.inner.value) {
        const i64 column = divisor{step.inner}.take_from(item);
        const i64 start = divisor{step.pieces}.take_from(item) * step.piece;
        first = static_cast<const bits_t<C> *>(step.from) + (item * step.length + start) * spacing +
                column;
        neighbours = spacing - column;
        count = int(smaller(step.length - start, step.piece));
    }

    OPGEN_INLINE C operator[](i64 at) const { return decode<C>(first[at * spacing]); }
};

// Of items that are neighbours along the output's innermost axis.
template <class Folded>
OPGEN_INLINE void store_totals(const opgen_fold_step &step, i64 item,
                               typename Folded::total *totals, int count) {
    using C = typename Folded::total;
    using S = typename Folded::stored;
    for (int k = 0; step.length == 0 && k < count; k++)
        totals[k] = Folded::of_nothing();
    for (int k = 0; step.earlier && k < count; k++)
        totals[k] = Folded::combine(
            decode<C>(static_cast<const bits_t<C> *>(step.earlier)[item + k]), totals[k]);
    if (step.rank == 0) {
        for (int k = 0; k < count; k++)
            static_cast<bits_t<C> *>(step.to)[item + k] = encode<C>(totals[k]);
        return;
    }
    auto *to = static_cast<bits_t<S> *>(step.to);
    for (int axis = 0; axis < step.rank - 1; axis++)
        to += divisor{step.axes[axis].extent}.take_from(item) * step.axes[axis].stride;
    to += item * step.axes[step.rank - 1].stride;
    for (i64 k = 0, stride = step.axes[0].stride; k < count; k++)
        to[k * stride] = encode<S>(totals[k]);
}

} // namespace opgen
