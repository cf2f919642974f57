// The loops that REDUCE, SCAN and ROW share. A `Fold` is made from a plan, and has a `state`, its
// `block` of lanes, an identity and a combine.
#pragma once

#include "lanes.hpp"

#include <opgen/kernel/fold.hpp>

namespace opgen::cpu {

template <class Fold, bool IsOrdered> struct folding {
    using state = typename Fold::state;
    using block = typename Fold::block;

    static opgen_folder folder(opgen_loop fold) {
        return {sizeof(block), fold, for_this_cpu<clear>(), for_this_cpu<merge>(), nullptr};
    }

    static opgen_folder folder_with_totals(opgen_loop fold) {
        opgen_folder made = folder(fold);
        made.total = for_this_cpu<total>();
        return made;
    }

    // Takes in one block of a sheet. load(at) is the state of the element there.
    template <class Group, bool IsInOneLane = false, class Load>
    static OPGEN_INLINE void take_in(const Fold &fold, const opgen_sheet &sheet, i64 number,
                                     const Load &load) {
        block &kept = static_cast<block *>(sheet.states)[number], acc;
        acc.take_all(kept);
        for (cursor<Group> step(sheet, number); !step.is_done(); step.advance()) {
            if constexpr (IsInOneLane) {
                for (int lane = 0; lane < sheet.counted; lane++)
                    acc.set(0, fold.combine(acc.get(0), load(moved(step.at, lane))));
            } else {
                OPGEN_INDEPENDENT
                for (int lane = 0; lane < OPGEN_LANES; lane++)
                    acc.set(lane, fold.combine(acc.get(lane), load(moved(step.at, lane))));
            }
        }
        kept.take_first(sheet.counted, acc);
    }

    static OPGEN_INLINE void fill(block &lanes, const state &value) {
        for (int lane = 0; lane < OPGEN_LANES; lane++)
            lanes.set(lane, value);
    }

  private:
    static OPGEN_INLINE void clear(const opgen_plan *plan, void *states, i64 blocks) {
        const state identity = Fold(*plan).identity();
        for (i64 number = 0; number < blocks; number++)
            fill(static_cast<block *>(states)[number], identity);
    }

    static OPGEN_INLINE void merge(const opgen_plan *plan, void *states, const void *later,
                                   i64 blocks) {
        const Fold fold(*plan);
        for (i64 number = 0; number < blocks; number++) {
            block &a = static_cast<block *>(states)[number];
            const block &b = static_cast<const block *>(later)[number];
            OPGEN_INDEPENDENT OPGEN_NO_UNROLL
            for (int lane = 0; lane < OPGEN_LANES; lane++)
                a.set(lane, fold.combine(a.get(lane), b.get(lane)));
        }
    }

    // By halves. In order, those are neighbours, which vectors cannot join.
    template <int Half = OPGEN_LANES / 2>
    static OPGEN_INLINE state total_of(const Fold &fold, block &own) {
        if constexpr (IsOrdered) {
            OPGEN_NO_UNROLL
            for (int gap = 1; gap < OPGEN_LANES; gap *= 2)
                for (int lane = 0; lane < OPGEN_LANES; lane += 2 * gap)
                    own.set(lane, fold.combine(own.get(lane), own.get(lane + gap)));
        } else if constexpr (Half > 0) {
            OPGEN_INDEPENDENT OPGEN_NO_UNROLL
            for (int lane = 0; lane < Half; lane++)
                own.set(lane, fold.combine(own.get(lane), own.get(lane + Half)));
            return total_of<Half / 2>(fold, own);
        }
        return own.get(0);
    }

    static OPGEN_INLINE void total(const opgen_plan *plan, const void *states, i64 blocks,
                                 void *totals) {
        const Fold fold(*plan);
        block &found = *static_cast<block *>(totals);
        for (i64 number = blocks - 1; number >= 0; number--) {
            block own;
 own.take_all(static_cast<const block *>(states)[number]);
            const state whole = total_of(fold, own);
            if (number == blocks - 1)
                fill(found, whole);
            found.set(int(number), whole);
        }
    }
};

// The clauses of a REDUCE or a SCAN.
template <class Op>
struct clauses : fold<Op, staged_t<typename Op::opgen_inputs>, staged_t<typename Op::opgen_outputs>> {
    using inputs = staged_t<typename Op::opgen_inputs>;
    using outputs = staged_t<typename Op::opgen_outputs>;
    using block = lanes<typename Op::opgen_state>;

    OPGEN_INLINE explicit clauses(const opgen_plan &plan)
        : fold<Op, inputs, outputs>(Op::opgen_constants::bind(plan)) {}

    static OPGEN_INLINE void take_in(const opgen_sheet *sheet) {
        const clauses own(*sheet->plan);
        for (i64 number = 0; number < sheet->blocks; number++)
            folding<clauses, false>::template take_in<inputs>(
                own, *sheet, number, [&](const inputs &at) OPGEN_ALWAYS { return own.load(own.fetch(at), 0); });
    }
};

// Calls visit(at, lane) for each element of one block of a sheet.
template <class Group, class Visit>
OPGEN_INLINE void for_each_lane(const opgen_sheet &sheet, i64 number, const Visit &visit) {
    for (cursor<Group> step(sheet, number); !step.is_done(); step.advance()) {
        OPGEN_INDEPENDENT OPGEN_NO_UNROLL
        for (int lane = 0; lane < OPGEN_LANES; lane++)
            visit(moved(step.at, lane), lane);
    }
}

} // namespace opgen::cpu
