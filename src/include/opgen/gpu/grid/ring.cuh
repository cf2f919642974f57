// Long contiguous arrays whose tiles need what came before them, on sm_90 and later. Each
// multiprocessor has one block, whose tiles pass through a ring in shared memory. Its warps have
// four jobs, each at its own place in the ring, so loads go on while a tile waits for its prefix.
//
// A `Work` has the `clauses()` that combine its `state`, and a `tile_type` that does each job.
#pragma once

#include "entry.cuh"
#include "follower.cuh"

#include <opgen/gpu/memory/barriers.cuh>
#include <opgen/kernel/arguments.hpp>

namespace opgen::gpu {

template <class Work> struct ring_stage {
    typename Work::waiting waiting;
    typename Work::state totals[warps], before[warps];
    barrier loaded, totalled, placed, emptied;
    u32 number; // of its tile. One beyond the last ends each job
};

template <class Work> struct ring {
    using stage = ring_stage<Work>;
    using state = typename Work::state;
    using tile_type = typename Work::tile_type;
    static constexpr int threads = 2 * OPGEN_THREADS + 2 * warp_size;

    const Work &all;
    const decltype(all.clauses()) clauses;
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

    __device__ __forceinline__ tile_type tile_in(stage &own) const {
        return {clauses, own.waiting, all, own.number};
    }

    // Posts the tile's total, and leaves for each warp the total of the earlier ones.
    __device__ __forceinline__ void total_tile(stage &own) const {
        const tile_type tile = tile_in(own);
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

template <opgen_kernel_id Id, class Work> struct streamed : kernel_base<Id> {
    static constexpr int threads = ring<Work>::threads, max_threads = threads, min_blocks = 1;
    static constexpr int tile = Work::tile, stage_size = sizeof(ring_stage<Work>);
    static constexpr int state_bytes = sizeof(words<typename Work::state>);

    Work work;
    u32 tiles;
    int stages;
    opgen_scratch scratch;

    __device__ __forceinline__ void run() const {
#if OPGEN_ARCH >= 900
        await_stream();
        const ring<Work> own = {
            work, work.clauses(), {scratch.board, scratch.epoch, tiles}, stages};
        own.start();
        if (warp_id() < warps)
            own.store();
        else if (warp_id() < 2 * warps)
            own.total();
        else if (warp_id() == 2 * warps)
            own.place();
        else if (lane_id() == 0)
            own.load(scratch.counters);
#else
        __trap();
#endif
    }
};

} // namespace opgen::gpu
