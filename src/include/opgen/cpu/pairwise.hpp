// Folding on the CPU, by halves. How work is split depends on the layout alone, and never on the
// number of threads, so results repeat.
#pragma once

#include "loops.hpp"

#include <opgen/kernel/fold.hpp>

namespace opgen::cpu {

// Short enough to fold one element after another.
constexpr i64 leaf_size = 256;

inline i64 middle_of(i64 begin, i64 end) {
    return begin + divide_up(end - begin, 2 * leaf_size) * leaf_size;
}

// Where results are too few for the threads, each is cut into this many pieces.
constexpr int piece_count = 64;

inline bool needs_pieces(const opgen_layout &layout) {
    return layout.kept.size < piece_count && layout.folded.size >= 4 * part_size;
}

inline i64 piece_start(i64 piece, i64 length) {
    return smaller(length, piece * divide_up(length, piece_count * leaf_size) * leaf_size);
}

// In order and pairwise. `count` is a power of two.
template <class Fold, class State>
State total_of_pieces(const Fold &fold, State *totals, int count) {
    OPGEN_NO_UNROLL
    for (int step = 1; step < count; step *= 2)
        for (int piece = 0; piece < count; piece += 2 * step)
            totals[piece] = fold.combine(totals[piece], totals[piece + step]);
    return totals[0];
}

template <class Op, bool Ordered> struct pairwise : fold<Op> {
    using state = typename Op::opgen_state;
    using inputs = typename Op::opgen_inputs;
    using fold<Op>::combine;

    axes<inputs> folded;

    pairwise(const opgen_plan &plan, const opgen_layout &layout)
        : fold<Op>(Op::opgen_constants::bind(plan)), folded(layout.folded) {}

    OPGEN_OUT_OF_LINE state of_range(const inputs &origin, i64 begin, i64 end) const {
        if (end - begin > leaf_size) {
            const i64 middle = middle_of(begin, end);
            return combine(of_range(origin, begin, middle), of_range(origin, middle, end));
        }
        state acc = this->identity();
        for_each_run(folded, origin, begin, end,
                     [&](const inputs &at, i64 count) { acc = after_run(acc, at, int(count)); });
        return acc;
    }

    void of_pieces(const inputs &origin, i64 length, state (&totals)[piece_count]) const {
        for_each_part(piece_count, [&](i64 piece) {
            totals[piece] =
                of_range(origin, piece_start(piece, length), piece_start(piece + 1, length));
        });
    }

  private:
    OPGEN_INLINE state element(const inputs &at) const { return this->load(this->fetch(at), 0); }

    state after_run(state acc, const inputs &at, int count) const {
        const strides<inputs> &stride = folded.axis[0].stride;
        int done = 0;
        // Where order is free, independent lanes let the compiler use vectors.
        if constexpr (!Ordered && std::is_arithmetic_v<state>) {
            constexpr int lanes = 16;
            if (stride.are_all_one() && count >= lanes) {
                state sums[lanes];
                for (state &sum : sums)
                    sum = this->identity();
                for (; done + lanes <= count; done += lanes) {
                    // Unrolled, this is a group of reductions, which GCC 12 vectorises wrongly
                    // under -fwrapv if the combine casts between signed and unsigned.
#pragma GCC unroll 1
                    for (int lane = 0; lane < lanes; lane++)
                        sums[lane] = combine(sums[lane], element(moved(at, done + lane)));
                }
                for (const state &sum : sums)
                    acc = combine(acc, sum);
            }
        }
        for (; done < count; done++) {
            acc = combine(acc, element(stride.move(at, done)));
            if constexpr (!Ordered)
                stay_scalar();
        }
        return acc;
    }
};

} // namespace opgen::cpu
