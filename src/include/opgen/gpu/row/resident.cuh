// ROW with an `out column`, where a row is contiguous and in whole packs. A multiprocessor's one
// block stays for all its rows, so each thread keeps its columns and their sums in registers.
#pragma once

#include "tally.cuh"

#include <opgen/gpu/team/cluster.cuh>

namespace opgen::gpu {

// One thread's work on one row.
template <class Op> struct resident_row {
    using groups = row_groups<Op>;
    static constexpr int width = row_width<Op>, most_steps = share_steps<Op>;

    const share<Op> &own;
    const i64 index;
    const typename groups::elements copy;
    const typename groups::columns columns;
    const typename share<Op>::of_row of_row;
    const held<typename groups::constants, 1> &constants;
    const int steps = index < own.work.shape.rows ? own.steps : 0;
    row_results<Op> known = {};

    template <int Pass = 0>
    __device__ __forceinline__ void make_passes([[maybe_unused]] meeting<by_row> &others) {
        if constexpr (Pass < passes<Op>::count) {
            const pass_fold<Op, Pass> clauses = {own.work.shape.n};
            clauses.finish(others.template total<true>(clauses, fold<Pass>(clauses)), known);
            make_passes<Pass + 1>(others);
        }
    }

    __device__ __forceinline__ void write(tally<Op> &sums) const {
        if (steps == 0)
            return;
        const auto at = settled(own.work.locate(index));
        if constexpr (traits<typename groups::rows>::written != 0)
            if (own.first == 0)
                outputs_of_one(0, 0).template store<typename groups::rows>(whole_site(), at);
        u32 missed = 0; // a bit for each run of lanes that must be done again, with care
        visit_packs([&](row_values<Op, width, 1> &values, int step) {
            OPGEN_UNROLL
            for (int lane = 0; lane < width; lane += run)
                if (try_to_run(values, step, lane))
                    sums.add(values, step, lane, lane + run);
                else
                    missed |= 1U << (step * width + lane) / run;
            values.template store<elements>(own.site(), moved(at, own.position(step)));
        });
        OPGEN_NO_UNROLL
        for (; missed; missed &= missed - 1)
            write_one_by_one(at, sums, (__ffs(missed) - 1) * run);
    }

  private:
    using elements = typename groups::elements;
    static constexpr bool is_hasty = groups::last_pass >= first_hasty_pass<Op>;
    static constexpr int run = is_hasty ? smaller(width, tuning::lanes_to_test) : width;

    template <int Width> __device__ __forceinline__ auto load(int step, int lane = 0) const {
        row_values<Op, Width, 1> values;
        values.adopt(of_row);
        values.adopt(constants);
        const auto at = joined(own.at_step(copy, step), own.at_step(columns, step));
        values.template load<typename groups::along>(whole_site(), moved(at, lane));
        return values;
    }

    __device__ __forceinline__ row_place place_of(int step, int lane) const {
        return {own.position(step) + lane, own.work.shape.n, index};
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
        if constexpr (Pass >= first_hasty_pass<Op>)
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

    // Returns false if that run of lanes has met a NaN in its haste.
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
            values.template store<elements>(whole_site(), moved(at, own.position(step) + lane));
            sums.add_one(values, step, lane);
        }
    }
};

template <class Op> struct row_resident : kernel_base<OPGEN_ROW_RESIDENT> {
    static constexpr int max_threads = OPGEN_RESIDENT_ROW_THREADS, min_blocks = 1;

    staged_rows<Op> work;
    row_round round;

    __device__ __forceinline__ void run() const {
        const opgen_row_work &shape = work.shape;
        u32 slot = blockIdx.x;
        const int split = int(short_divisor{shape.splits}.take_from(slot));
        const share<Op> own(work, split);
        tally<Op> sums;
        meeting<by_row> others(shape.meeting, own.item, own.member / warp_size, split);
        await_stream();
        others.open();
        char *room = own.first_room();
        auto ahead = own.start(own.row_in(slot), own.copy_in(room));
        held<typename row_groups<Op>::constants, 1> constants;
        constants.load(whole_site(), work.origin);
        const auto columns = own.stage_columns();
        others.await_opening();
        int to_other_room = own.room_bytes();
        for (u32 group = slot; group < u32(shape.teams.groups); group += u32(shape.slots)) {
            resident_row<Op> row = {own,   own.row_in(group), own.copy_in(room), columns,
                                    ahead, constants};
            room += to_other_room;
            to_other_room = -to_other_room;
            await_copies();
            ahead = own.start(own.row_in(group + u32(shape.slots)), own.copy_in(room));
            row.make_passes(others);
            row.write(sums);
        }
        sums.leave(own, round.totals_from<Op>(slot * shape.n));
    }
};

} // namespace opgen::gpu
