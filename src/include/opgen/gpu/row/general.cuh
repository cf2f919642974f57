// ROW, in any layout. A thread takes a pack of neighbouring rows, and reads its part of them again
// for each pass, mostly from the cache. That suits rows whose own elements lie far apart.
#pragma once

#include "across.cuh"
#include "rounds.cuh"

namespace opgen::gpu {

template <class Op>
using general_rows =
    packed_rows<Op, tuning::rows_at_once<passes<Op>::repeated ? 1 : row_width<Op>,
                                         passes<Op>::count, passes<Op>::state_bytes>>;

// One thread's part in a piece of a pack of rows.
template <class Op> struct general_piece : pack_of_rows<Op, general_rows<Op>::width> {
    static constexpr int width = general_rows<Op>::width;
    using base = pack_of_rows<Op, width>;
    using base::first_row, base::last, base::row_at, base::row_of, base::policy, base::work;
    using groups = row_groups<Op>;
    using typename groups::along, typename groups::elements;

    const row_round &round;
    const thread_coords &thread;

    i64 begin, end;
    row_values<Op, 1, width> values;
    row_results<Op> known[width];

    __device__ __forceinline__ general_piece(const general_rows<Op> &work, const row_round &round,
                                             const thread_coords &thread, i64 pack)
        : base(work, smaller(pack, work.packing.packs - 1)), round(round), thread(thread) {
        find_positions(pack < work.packing.packs);
        values.template load<typename groups::constants>(whole_policy(), work.origin);
        values.template load<typename groups::rows>(policy(), row_at);
        OPGEN_UNROLL
        for (int lane = 0; lane < width; lane++)
            known[lane] = round.pass ? round.results_of<Op>(row_of(lane)) : row_results<Op>{};
    }

    // Returns false if the round has ended.
    template <int Pass = 0> __device__ __forceinline__ bool fold() {
        if constexpr (Pass == groups::last_pass)
            return true;
        else
            return (Pass < round.pass || make_pass<Pass>()) && fold<Pass + 1>();
    }

    // `sum_row` is the item's own partial row.
    __device__ __forceinline__ void write_outputs(i64 sum_row, bool is_first) {
        const bool has_first_element = begin == 0 && begin < end;
        if constexpr (!groups::writes_elements)
            end = has_first_element;
        walk([&](i64 i, const along &at) {
            OPGEN_UNROLL
            for (int lane = 0; lane < width; lane++)
                values.run_for_outputs(lane, {i, work.shape.n, work.shape.first_row + row_of(lane)},
                                       known[lane]);
            values.template store<elements>(policy(), at);
            values.add_to(round.totals_from<Op>(sum_row * work.shape.n + i), is_first, last + 1);
        });
        if (has_first_element)
            values.template store<typename groups::rows>(policy(), row_at);
    }

  private:
    // Threads take turns or, where order counts, each has a stretch of its own.
    __device__ __forceinline__ void find_positions(bool exists) {
        const opgen_row_work &shape = work.shape;
        const i64 start = thread.split * shape.piece, each = shape.piece >> shape.log_group_size;
        begin = start + thread.rank * (shape.is_ordered ? each : 1);
        end = exists ? smaller(shape.is_ordered ? begin + each : start + shape.piece, shape.n) : 0;
    }

    // Each position's elements are on their way while the one before is visited.
    template <class Visit> __device__ __forceinline__ void walk(const Visit &visit) {
        const along start = base::start();
        const int step = work.shape.is_ordered ? 1 : work.shape.thread_groups.group_size;
        along next = start;
        fragment<elements, width> ahead = {};
        OPGEN_NO_UNROLL
        for (i64 i = begin - step; i < end; i += step) {
            const along at = next;
            values.adopt(ahead);
            if (i + step < end) {
                next = work.folded.locate_at_once(start, i + step);
                ahead.load(policy(), next);
            }
            if (i < begin)
                continue;
            values.template load<typename groups::columns>(whole_policy(), at);
            visit(i, at);
        }
    }

    template <int Pass> __device__ __forceinline__ bool make_pass() {
        return repeat_pass<Op, Pass>(round, *known, [&] { return fold_pass<Pass>(); });
    }

    template <int Pass> __device__ __forceinline__ bool fold_pass() {
        const pass_fold<Op, Pass> clauses = {work.shape.n};
        pass_state<Op, Pass> acc[width];
        OPGEN_UNROLL
        for (int lane = 0; lane < width; lane++)
            acc[lane] = clauses.identity();
        walk([&](i64 i, const along &) {
            OPGEN_UNROLL
            for (int lane = 0; lane < width; lane++)
                values.template run<Pass>(lane,
                                          {i, work.shape.n, work.shape.first_row + row_of(lane)},
                                          known[lane], acc[lane]);
        });
        if (work.shape.thread_groups.group_size > 1)
            share_totals(clauses, acc, thread, work.shape.thread_groups.group_size);
        if (round.states) {
            OPGEN_UNROLL
            for (int lane = 0; lane < width; lane++)
                if (thread.rank == 0 && begin < end && lane <= last)
                    round.states_of<pass_state<Op, Pass>>(
                        first_row + lane, work.shape.thread_groups.splits)[thread.split] =
                        acc[lane];
            return false;
        }
        OPGEN_UNROLL
        for (int lane = 0; lane < width; lane++)
            clauses.finish(acc[lane], known[lane]);
        return true;
    }
};

template <class Op> struct row_general : kernel_base<OPGEN_ROW_GENERAL> {
    static constexpr int min_blocks = tuning::general_row_blocks, width = general_rows<Op>::width;

    general_rows<Op> work;
    row_round round;

    __device__ __forceinline__ void run() const {
        opgen_thread_groups thread_groups = work.shape.thread_groups;
        thread_groups.item_sets = work.shape.slots;
        const thread_coords thread(thread_groups, blockIdx.x);
        await_stream();
        i64 group = thread.item_set;
        do {
            general_piece<Op> piece(work, round, thread, group * thread_groups.items + thread.item);
            if (piece.fold())
                piece.write_outputs(i64(thread.item_set) * thread_groups.items + thread.item,
                                    group == thread.item_set);
        } while (row_groups<Op>::has_sums &&
                 (group += thread_groups.item_sets) < work.shape.thread_groups.item_sets);
    }
};

} // namespace opgen::gpu
