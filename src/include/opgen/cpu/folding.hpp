// The loops that REDUCE, SCAN and ROW share. A `Fold` is made from a plan, and has a `state`, an
// identity and a combine.
#pragma once

#include "lanes.hpp"

namespace opgen::cpu {

template <class Fold> using block_t = lanes<typename Fold::state>;

template <class Fold> void clear(const opgen_plan *plan, void *states, i64 blocks) {
    const auto identity = Fold(*plan).identity();
    for (i64 number = 0; number < blocks; number++)
        fill(static_cast<block_t<Fold> *>(states)[number], identity);
}

template <class Fold>
OPGEN_INLINE void merge(const opgen_plan *plan, void *states, const void *later, i64 blocks) {
    const Fold fold(*plan);
    for (i64 number = 0; number < blocks; number++) {
        auto &a = static_cast<block_t<Fold> *>(states)[number];
        const auto &b = static_cast<const block_t<Fold> *>(later)[number];
        OPGEN_INDEPENDENT
        OPGEN_NO_UNROLL
        for (int lane = 0; lane < OPGEN_LANES; lane++)
            a.set(lane, fold.combine(a.get(lane), b.get(lane)));
    }
}

template <class Fold>
OPGEN_INLINE void halve(const opgen_plan *plan, void *halves, const void *states, i64 blocks) {
    constexpr int half = OPGEN_LANES / 2;
    const Fold fold(*plan);
    for (i64 number = 0; number < blocks + (blocks & 1); number++) {
        const auto &from = static_cast<const block_t<Fold> *>(states)[smaller(number, blocks - 1)];
        auto &to = static_cast<block_t<Fold> *>(halves)[number >> 1];
        const i64 first = (number & 1) * half;
        OPGEN_INDEPENDENT
        OPGEN_NO_UNROLL
        for (i64 k = 0; k < half; k++)
            to.set(first + k, fold.combine(from.get(2 * k), from.get(2 * k + 1)));
    }
}

// load(at) is the state of the element there.
template <bool IsInOneLane, class Fold, class Group, class Load>
OPGEN_INLINE void take_step(const Fold &fold, block_t<Fold> &acc, const Group &at, const Load &load,
                            [[maybe_unused]] int first, [[maybe_unused]] int end) {
    if constexpr (IsInOneLane) {
        for (int lane = first; lane < end; lane++)
            acc.set(0, fold.combine(acc.get(0), load(moved(at, lane))));
    } else {
        OPGEN_INDEPENDENT
        for (int lane = 0; lane < OPGEN_LANES; lane++)
            acc.set(lane, fold.combine(acc.get(lane), load(moved(at, lane))));
    }
}

// Takes in one block of a sheet. The last step is a second round, so that `load` is compiled once.
template <class Group, bool IsInOneLane = false, class Fold, class Load>
OPGEN_INLINE void take_in(const Fold &fold, const opgen_sheet &sheet, i64 number,
                          const Load &load) {
    block_t<Fold> &kept = static_cast<block_t<Fold> *>(sheet.states)[number], acc;
    if (sheet.is_fresh)
        fill(acc, fold.identity());
    else
        acc.take_all(kept);
    cursor<Group> step(sheet, number);
    const auto last = sheet.last;
    for (int first = 0, end = OPGEN_LANES;; first = last.first, end = last.end) {
        for (; !step.is_done(); step.advance())
            take_step<IsInOneLane>(fold, acc, step.at, load, first, end);
        const bool is_last = end - first < OPGEN_LANES;
        if (is_last && !IsInOneLane)
            return kept.take_some(first, end, acc);
        kept.take_all(acc);
        if (is_last || last.first == last.end)
            return;
        step.add_step(last.offset);
    }
}

// Calls visit(at, lane) for each element of one block of a sheet, and of all its last step.
template <class Group, int Lanes = OPGEN_LANES, class Visit>
OPGEN_INLINE void for_each_lane(const opgen_sheet &sheet, i64 number, const Visit &visit) {
    cursor<Group, Lanes> step(sheet, number);
    for (int offset = sheet.last.offset;; step.add_step(offset), offset = 0) {
        for (; !step.is_done(); step.advance()) {
            OPGEN_INDEPENDENT
            OPGEN_NO_UNROLL
            for (int lane = 0; lane < Lanes; lane++)
                visit(moved(step.at, lane), lane);
        }
        if (offset == 0)
            return;
    }
}

} // namespace opgen::cpu
