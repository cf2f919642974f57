// SCAN of long contiguous arrays, on sm_90 and later. Each multiprocessor has one block, whose
// tiles pass through a ring in shared memory. Its warps have four jobs, each at its own place in
// the ring, so loads go on while a tile waits for its prefix.
#pragma once

#include "dense.cuh"

#include <opgen/gpu/grid/follower.cuh>

namespace opgen::gpu {

template <class Op> struct scan_stage {
    typename dense_scan<Op>::waiting waiting;
    typename Op::opgen_state totals[warps], before[warps];
    barrier loaded, totalled, placed, emptied;
    u32 number; // of its tile. One beyond the last ends each job
};

template <class Op> struct scan_ring {
    using work = dense_scan<Op>;
    using stage = scan_stage<Op>;
    using state = typename work::state;
    static constexpr int threads = 2 * OPGEN_THREADS + 2 * warp_size;

    const work &all;
    const fold<Op> clauses;
    const tree<state> board;
    int length;

    static __device__ __forceinline__ stage &stage_at(int at) {
        return reinterpret_cast<stage *>(shared_memory())[at];
    }

    __device__ __forceinline__ void start() const {
        if (int(threadIdx.x) < length) {
            stage &own = stage_at(threadIdx.x);
            own.loaded.start(1);
            own.totalled.start(OPGEN_THREADS);
            own.placed.start(warp_size);
            own.emptied.start(OPGEN_THREADS);
        }
        __syncthreads();
    }

    // For one thread. With tickets, a tile waits only for tiles whose blocks are running.
    __device__ __forceinline__ void load(u32 *counter) const {
        go_round([&](stage &own, u32 round) {
            own.emptied.await(round - 1);
            const u32 number = own.number = atomicInc(counter, board.tiles + gridDim.x - 1);
            if (number < board.tiles && tile_in(own).is_whole)
                own.waiting.fill_all(own.loaded, tile_in(own).first);
            own.loaded.arrive();
            return number < board.tiles;
        });
    }

    __device__ __forceinline__ void total() const {
        go_round([&](stage &own, u32 round) {
            own.loaded.await(round);
            const bool exists = own.number < board.tiles;
            if (exists)
                total_tile(own);
            own.totalled.arrive(); // each thread, since racecheck loses the order at a bar.sync
            return exists;
        });
    }

    __device__ __forceinline__ void place() const {
        follower<state> earlier = {board, clauses.identity(), clauses.identity()};
        go_round([&](stage &own, u32 round) {
            own.totalled.await(round);
            const bool exists = own.number < board.tiles;
            if (exists) {
                const state before = earlier.state_before(clauses, own.number);
                if (lane_id() < warps)
                    own.before[lane_id()] = clauses.combine(before, own.before[lane_id()]);
            }
            own.placed.arrive();
            return exists;
        });
    }

    __device__ __forceinline__ void store() const {
        go_round([&](stage &own, u32 round) {
            own.placed.await(round);
            if (own.number >= board.tiles)
                return false;
            tile_in(own).store(own.before[warp_id()]);
            own.emptied.arrive();
            return true;
        });
    }

  private:
    template <class Job> __device__ __forceinline__ void go_round(Job job) const {
        OPGEN_NO_UNROLL
        for (u32 at = 0, round = 0; job(stage_at(at), round); round += at == 0)
            at = at + 1 == u32(length) ? 0 : at + 1;
    }

    __device__ __forceinline__ dense_tile<Op> tile_in(stage &own) const {
        return {clauses, own.waiting, all, own.number};
    }

    // Posts the tile's total, and leaves for each warp the total of the earlier ones.
    __device__ __forceinline__ void total_tile(stage &own) const {
        const dense_tile<Op> tile = tile_in(own);
        if (!tile.is_whole)
            tile.load();
        const state of_warp = tile.total_of_warp();
        if (lane_id() == 0)
            own.totals[warp_id() % warps] = of_warp;
        asm volatile("bar.sync 1, %0;" ::"n"(warps * warp_size) : "memory");
        if (warp_id() % warps != 0)
            return;
        const state upto = warp_scan(clauses, own.totals[lane_id() % warps], warps);
        if (lane_id() == warps - 1)
            board.post(0, own.number, upto);
        if (lane_id() < warps)
            own.before[(lane_id() + 1) % warps] = lane_id() < warps - 1 ? upto : clauses.identity();
    }
};

template <class Op>
__global__ void __launch_bounds__(scan_ring<Op>::threads, 1)
    scan_streaming(const __grid_constant__ dense_scan<Op> work, const u32 tiles, const int stages,
                   const opgen_scratch scratch) {
#if OPGEN_ARCH >= 900
    await_stream();
    const scan_ring<Op> ring = {
        work, fold<Op>(work.constants), {scratch.board, scratch.epoch, tiles}, stages};
    ring.start();
    if (warp_id() < warps)
        ring.store();
    else if (warp_id() < 2 * warps)
        ring.total();
    else if (warp_id() == 2 * warps)
        ring.place();
    else if (lane_id() == 0)
        ring.load(scratch.counters);
#else
    __trap();
#endif
}

// Zero where the kernel does not suit.
template <class Op> int stages_for(const opgen_plan &plan) {
    const opgen_device &device = *opgen_queue_device(plan.queue);
    const i64 tiles = plan.n / dense_scan<Op>::tile;
    const int stages =
        smaller(device.shared_bytes / int(sizeof(scan_stage<Op>)), OPGEN_MOST_STAGES);
    const bool is_long = tiles >= OPGEN_STREAMED_TILES * device.processors;
    if (!runs_code_for(90, device) || stages < OPGEN_FEWEST_STAGES || tiles >= INT32_MAX ||
        !is_aligned<16>(dense_scan<Op>::arrays::bind(plan)))
        return 0;
    return is_long || device.forced & OPGEN_FORCE_STREAMING ? stages : 0;
}

template <class Op> opgen_status launch_streaming_scan(const opgen_plan *plan, int stages) {
    using work = dense_scan<Op>;
    const u32 tiles = u32(divide_up(plan->n, work::tile));
    opgen_scratch scratch = {};
    grid shape = {opgen_queue_device(plan->queue)->processors, scan_ring<Op>::threads,
                  stages * int(sizeof(scan_stage<Op>)), &scratch};
    shape.board_words = tree<typename work::state>::words_below(tiles, 1);
    return launch<scan_streaming<Op>>(*plan, shape, work::of(*plan), tiles, stages, scratch);
}

} // namespace opgen::gpu
