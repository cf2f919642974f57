// SELECT of any layout. A block marks its tile, learns how many earlier tiles keep, and reads the
// marked elements again, from the cache.
#pragma once

#include "marks.cuh"

#include <opgen/gpu/grid/entry.cuh>
#include <opgen/gpu/grid/tree.cuh>
#include <opgen/gpu/memory/transfers.cuh>
#include <opgen/kernel/axes.hpp>

namespace opgen::gpu {

template <class Op> struct general_select : selection<Op> {
    using typename selection<Op>::inputs, typename selection<Op>::element;
    static constexpr int batch = tuning::select_batch<traits<inputs>::bytes_read>;

    axes<inputs> walked;
    int rows; // of each warp: a multiple of the batch

    // Asks for a tile that some block is about to take, a row for each lane.
    __device__ __forceinline__ void prefetch_ahead() const {
        const i64 tile = i64(blockIdx.x) + tuning::selected_tiles_ahead;
        const i64 index = ((tile * warps + warp_id()) * rows + lane_id()) * warp_size;
        if (lane_id() < rows && index < this->n)
            for_each_member(walked.locate_at_once(this->origin, index),
                            [](const auto &own) { prefetch_row(own); });
    }

    // Gives `job` a way to fetch the warp's elements, and how many to ask for at once. Within one
    // run of the innermost axis that takes no division.
    template <class Job> __device__ __forceinline__ void with_fetch(i64 first, Job job) const {
        i64 outer = first;
        const auto &inner = walked.axis[0];
        const i64 column = walked.rank > 1 ? inner.extent.take_from(outer) : first;
        if (walked.rank == 1 || column + rows * warp_size <= i64(inner.extent.value)) {
            const inputs start = inner.stride.move(walked.locate(this->origin, outer, 1), column);
            job(std::integral_constant<int, batch>(),
                [&](u32 index) { return fold<Op>::fetch(inner.stride.move(start, index)); });
        } else {
            job(std::integral_constant<int, smaller(batch, 2)>(), [&](u32 index) {
                return fold<Op>::fetch(walked.locate_at_once(this->origin, first + index));
            });
        }
    }

    // Lane k gets those of row k. Beyond the end, the last element is fetched again.
    template <int Batch, class Fetch>
    __device__ __forceinline__ u32 mark(int size, const Fetch &fetch) const {
        const fold<Op> clauses(this->constants);
        u32 marks = 0;
        OPGEN_NO_UNROLL
        for (int row = 0; row * warp_size < size; row += Batch) {
            element own[Batch];
            OPGEN_UNROLL
            for (int k = 0; k < Batch; k++)
                own[k] = fetch(smaller((row + k) * warp_size + lane_id(), size - 1));
            OPGEN_UNROLL
            for (int k = 0; k < Batch; k++) {
                const u32 bits = __ballot_sync(~0U, clauses.load(own[k], 0));
                marks = lane_id() == row + k ? bits : marks;
            }
        }
        return marks & first_bits(size - lane_id() * warp_size);
    }
};

template <class Op> struct select_general : kernel_base<OPGEN_SELECT_GENERAL> {
    static constexpr int min_blocks = OPGEN_RESIDENT_BLOCKS;
    static constexpr int depth = general_select<Op>::batch, state_bytes = sizeof(u64);

    general_select<Op> work;
    opgen_scratch scratch;

    __device__ __forceinline__ void run() const {
        await_stream();
        work.prefetch_ahead();
        const u32 tile = gridDim.x > 1 ? take_ticket(scratch.counters) : 0;
        const i64 first = smaller((i64(tile) * warps + warp_id()) * work.rows * warp_size, work.n);
        const int size = int(smaller(work.n - first, i64(work.rows * warp_size)));
        u32 marks = 0;
        work.with_fetch(first, [&](auto batch, const auto &fetch) {
            marks = work.template mark<decltype(batch)::value>(size, fetch);
        });
        const u64 total = warp_reduce(counting<u32>(), u32(__popc(marks)));
        const u64 before = state_before_warp(counting<u64>(), total, tile, scratch);
        if (tile + 1 == gridDim.x && threadIdx.x == OPGEN_THREADS - 1)
            *work.count.data = before + total;
        work.with_fetch(first, [&](auto batch, const auto &fetch) {
            work.template store<decltype(batch)::value>(marks, work.rows, 1, i64(before), fetch);
        });
    }
};

} // namespace opgen::gpu
