// Long contiguous arrays whose tiles need what came before them, on sm_90 and later. Each
// multiprocessor has one block, whose tiles pass through a pipeline in shared memory. Its warps
// have four jobs, each at its own place in the pipeline, so loads go on while a tile waits for its
// prefix.
//
// A `Work` has the `clauses()` that combine its `state`, and a `tile_type` that does each job.
#pragma once

#include "entry.cuh"
#include "look_back.cuh"

#include <opgen/gpu/memory/barriers.cuh>
#include <opgen/kernel/arguments.hpp>

namespace opgen::gpu {

template <class Work> struct pipeline_stage {
    typename Work::waiting waiting;
    typename Work::state totals[warps], before[warps];
    barrier loaded, totalled, placed, emptied;
    u32 number; // of its tile. One beyond the last ends each job
};

template <class Work> struct pipeline {
    using stage = pipeline_stage<Work>;
    using state = typename Work::state;
    using tile_type = typename Work::tile_type;
    static constexpr int threads = 2 * OPGEN_THREADS + 2 * warp_size;

    const Work &all;
    const decltype(all.clauses()) clauses;
    const tree<state> tile_status;
    int length;

    static __device__ __forceinline__ stage &stage_at(int at) {
        return reinterpret_cast<stage *>(shared_memory())[at];
    }

    __device__ __forceinline__ void start() const {
        if (int(threadIdx.x) < length) {
            stage &current = stage_at(threadIdx.x);
            current.loaded.start(1);
            current.totalled.start(OPGEN_THREADS);
            current.placed.start(warp_size);
            current.emptied.start(OPGEN_THREADS);
        }
        __syncthreads();
    }

    // For one thread. With tickets, a tile waits only for tiles whose blocks are running.
    __device__ __forceinline__ void load(u32 *counter) const {
        for_each_stage([&](stage &current, u32 round) {
            current.emptied.await(round - 1);
            const u32 number = current.number =
                atomicInc(counter, tile_status.tiles + gridDim.x - 1);
            if (number < tile_status.tiles && tile_in(current).is_whole)
                current.waiting.fill_all(current.loaded, tile_in(current).first);
            current.loaded.arrive();
            return number < tile_status.tiles;
        });
    }

    __device__ __forceinline__ void total() const {
        for_each_stage([&](stage &current, u32 round) {
            current.loaded.await(round);
            const bool exists = current.number < tile_status.tiles;
            if (exists)
                total_tile(current);
            current.totalled.arrive(); // each thread, since racecheck loses the order at a bar.sync
            return exists;
        });
    }

    __device__ __forceinline__ void place() const {
        look_back<state> earlier = {tile_status, clauses.identity(), clauses.identity()};
        for_each_stage([&](stage &current, u32 round) {
            current.totalled.await(round);
            const bool exists = current.number < tile_status.tiles;
            if (exists) {
                const state before = earlier.state_before(clauses, current.number);
                if (lane_id() < warps)
                    current.before[lane_id()] = clauses.combine(before, current.before[lane_id()]);
            }
            current.placed.arrive();
            return exists;
        });
    }

    __device__ __forceinline__ void store() const {
        for_each_stage([&](stage &current, u32 round) {
            current.placed.await(round);
            if (current.number >= tile_status.tiles)
                return false;
            tile_in(current).store(current.before[warp_id()]);
            current.emptied.arrive();
            return true;
        });
    }

  private:
    template <class Job> __device__ __forceinline__ void for_each_stage(Job job) const {
        OPGEN_NO_UNROLL
        for (u32 at = 0, round = 0; job(stage_at(at), round); round += at == 0)
            at = at + 1 == u32(length) ? 0 : at + 1;
    }

    __device__ __forceinline__ tile_type tile_in(stage &current) const {
        return {clauses, current.waiting, all, current.number};
    }

    // Publishes the tile's total, and leaves for each warp the total of the earlier ones.
    __device__ __forceinline__ void total_tile(stage &current) const {
        const tile_type tile = tile_in(current);
        if (!tile.is_whole)
            tile.load();
        const state of_warp = tile.total_of_warp();
        if (lane_id() == 0)
            current.totals[warp_id() % warps] = of_warp;
        asm volatile("bar.sync 1, %0;" ::"n"(warps * warp_size) : "memory");
        if (warp_id() % warps != 0)
            return;
        const state upto = warp_scan(clauses, current.totals[lane_id() % warps], warps);
        if (lane_id() == warps - 1)
            tile_status.store_status(0, current.number, upto);
        if (lane_id() < warps)
            current.before[(lane_id() + 1) % warps] =
                lane_id() < warps - 1 ? upto : clauses.identity();
    }
};

template <opgen_kernel_id Id, class Work> struct streamed : kernel_base<Id> {
    static constexpr int threads = pipeline<Work>::threads, max_threads = threads, min_blocks = 1;
    static constexpr int tile = Work::tile, stage_size = sizeof(pipeline_stage<Work>);
    static constexpr int state_bytes = sizeof(words<typename Work::state>);

    Work work;
    u32 tiles;
    int stages;
    opgen_scratch scratch;

    __device__ __forceinline__ void run() const {
#if OPGEN_ARCH >= 900
        await_stream();
        const pipeline<Work> own = {
            work, work.clauses(), {scratch.tile_status, scratch.epoch, tiles}, stages};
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
