// Outputs that fold, on the CPU.
#pragma once

#include "drivers.h"

#include <opgen/kernel/partials.hpp>

namespace opgen::cpu {

template <class Folded> struct partial_folder {
    using C = typename Folded::total;
    static constexpr int lanes = 16, most_items = 256;

    static void run(const opgen_fold_step &step, i64 begin, i64 end) {
        const i64 line = step.rank > 0 ? i64(step.axes[0].extent.value) : step.items;
        for (i64 item = begin; item < end;) {
            const int count = int(smaller(smaller(end - item, line - item % line), most_items));
            C totals[most_items];
            for (int done = 0; done < count;)
                done += fold_some(step, item + done, totals + done, count - done);
            store_totals<Folded>(step, item, totals, count);
            item += count;
        }
    }

  private:
    // Returns how many items it has taken.
    static int fold_some(const opgen_fold_step &step, i64 item, C *totals, int most) {
        const partials_of<Folded> parts(step, item);
        if (parts.spacing == 1 && parts.count >= 2 * lanes) {
            *totals = along(parts.first, parts.count);
            return 1;
        }
        const int count = int(smaller(parts.neighbours, most));
        across(parts.first, parts.count, parts.spacing, totals, count);
        return count;
    }

    static void across(const bits_t<C> *first, int rows, i64 pitch, C *totals, int count) {
        for (int k = 0; k < count; k++)
            totals[k] = Folded::identity();
        for (int row = 0; row < rows; row++)
            for (int k = 0; k < count; k++)
                totals[k] = Folded::combine(totals[k], decode<C>(first[row * pitch + k]));
    }

    static C along(const bits_t<C> *first, int count) {
        C totals[lanes], total = Folded::identity();
        across(first, count / lanes, lanes, totals, lanes);
        for (const C own : totals)
            total = Folded::combine(total, own);
        for (int at = count & -lanes; at < count; at++)
            total = Folded::combine(total, decode<C>(first[at]));
        return total;
    }
};

template <class Folded> void fold_items(const opgen_fold_step *step, i64 begin, i64 end) {
    visit_folded(Folded(), step->arg,
                 [&](auto fold) { partial_folder<decltype(fold)>::run(*step, begin, end); });
}

template <class Op, opgen_launcher Unfolded, opgen_launcher Widened>
opgen_status folding(const opgen_plan *plan) {
    const opgen_output_folder folder = {Unfolded, Widened, fold_items<typename Op::opgen_folded>};
    return opgen_cpu_fold_outputs(plan, &folder);
}

} // namespace opgen::cpu
