// REDUCE, in any order, along rows that are contiguous. A row may start anywhere and have any
// length: its aligned packs are loaded whole, and its ends one element at a time.
#pragma once

#include <opgen/gpu/grid/partials.cuh>
#include <opgen/gpu/memory/rows.cuh>
#include <opgen/kernel/fold.hpp>

namespace opgen::gpu {

template <class Op> struct row_reduction {
    using state = typename Op::opgen_state;
    using inputs = typename Op::opgen_inputs;
    using arrays = typename fold<Op>::arrays;
    static constexpr int width = traits<inputs>::width;
    static constexpr int depth =
        tuning::row_reduce_depth<width, width * traits<inputs>::bytes_read>;

    opgen_row_shape shape;
    arrays origin;
    typename Op::opgen_constants constants;
    i64 results;
    axes<arrays> kept;
    axes<inputs> folded;

    // One lane's part of every `step`-th piece, until those leave the row. Advances `piece`.
    __device__ __forceinline__ void fold_row(const fold<Op> &clauses, state &acc, inputs row,
                                             i64 &piece, int step, int lane) const {
        i64 within = piece;
        if (folded.rank > 1) {
            i64 number = piece;
            within = divisor{shape.pieces_per_row}.take_from(number);
            row = folded.locate(row, number, 1);
        }
        const int gap = width << shape.log_lanes;
        const int head = int(smaller(length(), -leading_misalignment<width>(row) & (width - 1)));
        int ends = width > 1 && within == 0 ? head + (int(length() - head) & (width - 1)) : 0;
        i64 first = head + within * depth * gap + lane * width;
        OPGEN_NO_UNROLL
        for (; within < i64(shape.pieces_per_row.value); within += step, piece += step, ends = 0) {
            const int left = int(smaller(length() - first, INT32_MAX)) - width;
            const inputs at = moved(row, first);
            fragment<inputs, width> packs[depth];
            OPGEN_UNROLL
            for (int d = 0; d < depth; d++)
                if (d * gap <= left)
                    packs[d].load(whole_policy(), moved(at, d * gap));
            fold_ends(clauses, acc, row, head, ends, lane);
            fold_packs(clauses, acc, packs, left, gap);
            first += i64(step) * (depth * gap);
        }
    }

  private:
    __device__ __forceinline__ i64 length() const { return i64(folded.axis[0].extent.value); }

    __device__ __forceinline__ void fold_ends(const fold<Op> &clauses, state &acc,
                                              const inputs &row, int head, int ends,
                                              int lane) const {
        OPGEN_NO_UNROLL
        for (int at = lane; at < ends; at += 1 << shape.log_lanes) {
            const auto element = clauses.fetch(moved(row, at < head ? at : length() - ends + at));
            acc = clauses.combine(acc, clauses.load(element, 0));
        }
    }

    static __device__ __forceinline__ void fold_packs(const fold<Op> &clauses, state &acc,
                                                      const fragment<inputs, width> (&packs)[depth],
                                                      int left, int gap) {
        if (left < 0)
            return;
        state total = clauses.total(packs[0]);
        OPGEN_UNROLL
        for (int d = 1; d < depth; d++)
            if (d * gap <= left)
                total = clauses.combine(total, clauses.total(packs[d]));
        acc = clauses.combine(acc, total);
    }
};

template <class Op> struct reduce_rows : kernel_base<OPGEN_REDUCE_ROWS> {
    static constexpr int min_blocks = OPGEN_RESIDENT_BLOCKS;
    static constexpr int width = row_reduction<Op>::width, depth = row_reduction<Op>::depth;
    static constexpr int state_bytes = sizeof(words<typename Op::opgen_state>);

    row_reduction<Op> work;
    opgen_scratch scratch;

    __device__ __forceinline__ void run() const {
        const opgen_thread_groups &thread_groups = work.shape.thread_groups;
        const thread_coords thread({false, thread_groups.items, thread_groups.group_size,
                                    thread_groups.splits, thread_groups.item_sets},
                                   blockIdx.x);
        const i64 result = i64(thread.item_set) * thread_groups.items + thread.item;
        const bool exists = result < work.results;
        const auto at = work.kept.locate(work.origin, exists ? result : 0);
        const int log_lanes = work.shape.log_lanes, lane = thread.rank & ((1 << log_lanes) - 1);
        await_stream();

        const fold<Op> clauses(work.constants);
        auto acc = clauses.identity();
        OPGEN_NO_UNROLL
        for (i64 piece = (thread.split * thread_groups.group_size + thread.rank) >> log_lanes;
             exists && piece < work.shape.pieces;)
            work.fold_row(clauses, acc, part_of<typename Op::opgen_inputs>::in(at), piece,
                          thread_groups.splits * thread_groups.group_size >> log_lanes, lane);
        if (finish_item(clauses, acc, thread_groups, thread, scratch) && exists && thread.rank == 0)
            clauses.store(acc, at);
    }
};

} // namespace opgen::gpu
