// SELECT of any layout. A block marks its tile, learns how many earlier tiles keep, and reads the
// marked elements again, from the cache.
#pragma once

#include "marks.cuh"

#include <opgen/gpu/grid/launch.cuh>
#include <opgen/gpu/grid/tree.cuh>
#include <opgen/kernel/axes.hpp>

namespace opgen::gpu {

template <class Op> struct general_select : selection<Op> {
    using typename selection<Op>::inputs, typename selection<Op>::element;
    static constexpr int batch = tuning::select_batch<traits<inputs>::bytes_read>;

    axes<inputs> walked;
    int rows; // of each warp: a multiple of the batch

    __device__ __forceinline__ element fetch(i64 index) const {
        return fold<Op>::fetch(walked.locate_at_once(this->origin, index));
    }

    // Lane k gets those of row k. Beyond the end, the last element is fetched again.
    __device__ __forceinline__ u32 mark(i64 first) const {
        const fold<Op> clauses(this->constants);
        const int size = int(smaller(this->n - first, i64(rows * warp_size)));
        u32 marks = 0;
        OPGEN_NO_UNROLL
        for (int row = 0; row * warp_size < size; row += batch) {
            element own[batch];
            OPGEN_UNROLL
            for (int k = 0; k < batch; k++)
                own[k] = fetch(first + smaller((row + k) * warp_size + lane_id(), size - 1));
            OPGEN_UNROLL
            for (int k = 0; k < batch; k++) {
                const bool is_there = (row + k) * warp_size + lane_id() < size;
                const u32 bits = __ballot_sync(~0U, clauses.load(own[k], 0) && is_there);
                marks = lane_id() == row + k ? bits : marks;
            }
        }
        return marks;
    }
};

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS, OPGEN_RESIDENT_BLOCKS)
    select_general(const __grid_constant__ general_select<Op> work, const opgen_scratch scratch) {
    await_stream();
    const u32 tile = gridDim.x > 1 ? take_ticket(scratch.counters) : 0;
    const i64 first = (i64(tile) * warps + warp_id()) * work.rows * warp_size;
    const u32 marks = work.mark(first);
    const u64 total = warp_total(counting<u32>(), u32(__popc(marks)));
    const u64 before = state_before_warp(counting<u64>(), total, tile, scratch);
    if (tile + 1 == gridDim.x && threadIdx.x == OPGEN_THREADS - 1)
        *work.count.data = before + total;
    work.template store<general_select<Op>::batch>(
        marks, work.rows, 1, i64(before), [&](int index) { return work.fetch(first + index); });
}

template <class Op> opgen_status launch_general_select(const opgen_plan *plan) {
    using work = general_select<Op>;
    const i64 threads = i64(opgen_queue_device(plan->queue)->processors) * tuning::select_threads;
    const i64 batches = smaller(plan->n / (threads * work::batch) + 1, i64(warp_size / work::batch));
    const int rows = int(batches) * work::batch;
    opgen_scratch scratch = {};
    grid shape = {plan->n ? divide_up(plan->n, i64(rows) * OPGEN_THREADS) : 1};
    shape.scratch = shape.blocks > 1 ? &scratch : nullptr;
    shape.board_words = tree<u64>::words_below(u32(shape.blocks));
    opgen_layout room;
    const axes<typename work::inputs> walked(opgen_layout_of(plan, &room)->kept);
    return launch<select_general<Op>>(*plan, shape, work{work::of(*plan), walked, rows}, scratch);
}

} // namespace opgen::gpu
