// ROW with an `out column`, where a row is contiguous and in whole packs. A multiprocessor's one
// block stays for all its rows, so each thread keeps its columns and their sums in registers.
#pragma once

#include "tally.cuh"

#include <opgen/gpu/block/cluster.cuh>

namespace opgen::gpu {

// One thread's work on one row.
template <class Op> struct persistent_row {
    using groups = row_groups<Op>;
    static constexpr int width = row_width<Op>, most_steps = share_steps<Op>;

    const share<Op> &portion;
    const i64 index;
    const typename groups::elements copy;
    const typename groups::columns columns;
    const typename share<Op>::of_row of_row;
    const fragment<typename groups::constants, 1> &constants;
    const int steps = index < portion.work.shape.rows ? portion.steps : 0;
    row_results<Op> known = {};

    template <int Pass = 0>
    __device__ __forceinline__ void
    make_passes([[maybe_unused]] cluster_reduction<by_row> &reducer) {
        if constexpr (Pass < passes<Op>::count) {
            const pass_fold<Op, Pass> clauses = {portion.work.shape.n};
            clauses.finish(reducer.template total<true>(clauses, fold<Pass>(clauses)), known);
            make_passes<Pass + 1>(reducer);
        }
    }

    __device__ __forceinline__ void write(tally<Op> &sums) const {
        if (steps == 0)
            return;
        const auto at = settled(portion.work.locate(index));
        if constexpr (traits<typename groups::rows>::written != 0)
            if (portion.first == 0)
                outputs_of_one(0, 0).template store<typename groups::rows>(whole_policy(), at);
        u32 missed = 0; // a bit for each run of lanes that must be done again, on the NaN-safe path
        visit_packs([&](row_values<Op, width, 1> &values, int step) {
            OPGEN_UNROLL
            for (int lane = 0; lane < width; lane += run)
                if (try_to_run(values, step, lane))
                    sums.add(values, step, lane, lane + run);
                else
                    missed |= 1U << (step * width + lane) / run;
            values.template store<elements>(portion.policy(), moved(at, portion.position(step)));
        });
        OPGEN_NO_UNROLL
        for (; missed; missed &= missed - 1)
            write_one_by_one(at, sums, (__ffs(missed) - 1) * run);
    }

  private:
    using elements = typename groups::elements;
    static constexpr bool is_fast = groups::last_pass >= first_fast_pass<Op>;
    static constexpr int run = is_fast ? smaller(width, tuning::lanes_to_test) : width;

    template <int Width> __device__ __forceinline__ auto load(int step, int lane = 0) const {
        row_values<Op, Width, 1> values;
        values.adopt(of_row);
        values.adopt(constants);
        const auto at = joined(portion.at_step(copy, step), portion.at_step(columns, step));
        values.template load<typename groups::along>(whole_policy(), moved(at, lane));
        return values;
    }

    __device__ __forceinline__ row_place place_of(int step, int lane) const {
        return {portion.position(step) + lane, portion.work.shape.n, index};
    }

    template <class Visit> __device__ __forceinline__ void visit_packs(Visit visit) const {
        OPGEN_UNROLL
        for (int step = 0; step < most_steps; step++) {
            if (step >= steps)
                break;
            auto values = load<width>(step);
            visit(values, step);
        }
    }

    template <int Pass>
    __device__ __forceinline__ auto fold(const pass_fold<Op, Pass> &clauses) const {
        auto acc = clauses.identity();
        visit_packs([&](row_values<Op, width, 1> &values, int step) {
            const auto of_pack = values.template run_along<Pass, true>(place_of(step, 0), known);
            acc = step > 0 ? clauses.combine(acc, of_pack) : of_pack;
        });
        if constexpr (Pass >= first_fast_pass<Op>)
            if (__builtin_expect(clauses.has_nan(acc), false))
                return fold_one_by_one<Pass>(clauses);
        return acc;
    }

    template <int Pass>
    __device__ __forceinline__ auto fold_one_by_one(const pass_fold<Op, Pass> &clauses) const {
        auto acc = clauses.identity();
        OPGEN_NO_UNROLL
        for (u32 e = 0; e < steps * width; e++) {
            auto values = load<1>(e / width, e % width);
            acc = clauses.combine(
                acc, values.template run_along<Pass>(place_of(e / width, e % width), known));
        }
        return acc;
    }

    __device__ __forceinline__ auto outputs_of_one(int step, int lane) const {
        auto values = load<1>(step, lane);
        values.template run_along<groups::last_pass>(place_of(step, lane), known);
        return values;
    }

    // Returns false if that run of lanes has met a NaN on the fast path.
    __device__ __forceinline__ bool try_to_run(row_values<Op, width, 1> &values, int step,
                                               int lane) const {
        constexpr int last = groups::last_pass;
        const auto none =
            values.template run_along<last, true>(place_of(step, lane), known, lane, lane + run);
        return !values.template met_nan<last>(none, lane, lane + run);
    }

    __device__ __forceinline__ void write_one_by_one(const typename groups::across &at,
                                                     tally<Op> &sums, u32 first) const {
        const int step = int(first / width);
        OPGEN_NO_UNROLL
        for (int lane = int(first % width); lane < first % width + run; lane++) {
            const auto values = outputs_of_one(step, lane);
            values.template store<elements>(whole_policy(),
                                            moved(at, portion.position(step) + lane));
            sums.add_one(values, step, lane);
        }
    }
};

template <class Op> struct row_persistent : kernel_base<OPGEN_ROW_PERSISTENT> {
    static constexpr int max_threads = OPGEN_PERSISTENT_ROW_THREADS, min_blocks = 1;

    staged_rows<Op> work;
    row_round round;

    __device__ __forceinline__ void run() const {
        const opgen_row_work &shape = work.shape;
        u32 slot = blockIdx.x;
        const int split = int(short_divisor{shape.splits}.take_from(slot));
        const share<Op> portion(work, split);
        tally<Op> sums;
        cluster_reduction<by_row> reducer(shape.reduction, portion.item, portion.rank / warp_size,
                                          split);
        await_stream();
        reducer.open();
        char *buffer = portion.first_buffer();
        auto ahead = portion.start(portion.row_in(slot), portion.copy_in(buffer));
        fragment<typename row_groups<Op>::constants, 1> constants;
        constants.load(whole_policy(), work.origin);
        const auto columns = portion.stage_columns();
        reducer.await_opening();
        int to_other_buffer = portion.buffer_bytes();
        for (u32 group = slot; group < u32(shape.thread_groups.item_sets);
             group += u32(shape.slots)) {
            persistent_row<Op> row = {
                portion, portion.row_in(group), portion.copy_in(buffer), columns, ahead, constants};
            buffer += to_other_buffer;
            to_other_buffer = -to_other_buffer;
            await_copies();
            ahead =
                portion.start(portion.row_in(group + u32(shape.slots)), portion.copy_in(buffer));
            row.make_passes(reducer);
            row.write(sums);
        }
        sums.leave(portion, round.totals_from<Op>(slot * shape.n));
    }
};

} // namespace opgen::gpu
