// Copying an array's part of a tile between global and shared memory. All that depends on the
// array is data, so one loop serves every argument and type.
#pragma once

#include "transfers.cuh"

#include <opgen/gpu/tiling.h>

namespace opgen::gpu {

// Where a tile's first run starts, in one array.
struct alignas(16) tile_corner {
    i64 global;
    int shared;
    int first_element; // from the start of shared_memory()
};

__device__ __forceinline__ int lowest_axis(u32 set) {
    return __ffs(set) - 1;
}

__device__ __forceinline__ int side_of(const opgen_tiling &tiles, int axis, u32 last_along) {
    return last_along >> axis & 1 ? tiles.axis[axis].last_side : int(tiles.axis[axis].side.value);
}

// The whole block calls each function.
struct tile_copier {
    static constexpr int chunk = OPGEN_CHUNK_BYTES;

    const opgen_tiling &tiles;
    const opgen_shared_tile &shared_tile;
    tile_corner corner;
    u32 last_along; // the axes along which this tile is the last

    // A run's first chunk may begin before the array, though within the same allocation.
    __device__ __forceinline__ void start_loading() const {
        for_each_chunk<false>([](const char *global, int shared, int bytes) {
            if (bytes >= chunk)
                start_copy(in_shared_memory<uint4>(shared), global);
            else if (bytes > 0)
                start_partial_copy(in_shared_memory<char>(shared), global, bytes);
        });
    }

    __device__ __forceinline__ void store() const {
        for_each_chunk<true>([](char *global, int shared, int bytes) {
            if (bytes >= chunk)
                store_word<uint4>(global, shared);
        });
        if (shared_tile.has_partial_chunks)
            store_all_ends(run_bytes());
    }

  private:
    struct run_start {
        i64 global;
        int shared;
        int left; // runs from this one on, along the axis that threads hop on
    };

    __device__ __forceinline__ int run_bytes() const {
        return shared_tile.run[last_along >> shared_tile.run_axis & 1].bytes;
    }

    __device__ __forceinline__ int runs_along_hops() const {
        return shared_tile.copying.hop ? side_of(tiles, shared_tile.copying.axis, last_along) : 1;
    }

    __device__ __forceinline__ run_start find_run(u32 number, int along_hops) const {
        run_start run = {corner.global, corner.shared, along_hops};
        OPGEN_NO_UNROLL
        for (u32 left = shared_tile.copying.divided; left; left &= left - 1) {
            const int axis = lowest_axis(left);
            const int own = int(short_divisor{tiles.axis[axis].side}.take_from(number));
            run.left = own < side_of(tiles, axis, last_along) ? run.left : 0;
            run.global += u32(own * shared_tile.size) * shared_tile.stride[axis];
            run.shared += own * shared_tile.size * shared_tile.pitch[axis];
        }
        return hopped(run, number, shared_tile.copying.stride, shared_tile.copying.pitch);
    }

    static __device__ __forceinline__ run_start hopped(run_start run, u32 runs, i64 stride,
                                                       int pitch) {
        return {run.global + runs * stride, run.shared + int(runs) * pitch, run.left - int(runs)};
    }

    // Calls visit(global, shared, bytes), with so many bytes left in the chunk's run.
    template <bool SkipsHeads, class Visit>
    __device__ __forceinline__ void for_each_chunk(Visit visit) const {
        const opgen_copying &way = shared_tile.copying;
        const int along_hops = runs_along_hops(), bytes = run_bytes();
        OPGEN_NO_UNROLL
        for (u32 own = threadIdx.x; own < way.starts; own += OPGEN_THREADS) {
            u32 number = own;
            const int first = chunk * int(short_divisor{way.lanes}.take_from(number));
            run_start run = find_run(number, along_hops);
            const auto offset_in_run = [&] { return first - int(run.shared % u32(chunk)); };
            if (way.hop && shared_tile.has_partial_chunks) {
                OPGEN_NO_UNROLL
                for (; run.left > 0; run = hopped(run, way.hop, way.stride, way.pitch))
                    if (const int at = offset_in_run(); !SkipsHeads || at >= 0)
                        visit(in_global_memory<char>(run.global + at), run.shared + at, bytes - at);
            } else if (run.left > 0) {
                const int at = offset_in_run();
                hop_evenly(run, SkipsHeads && at < 0 ? at + way.shared_hop : at, bytes, visit);
            }
        }
    }

    // From the chunk at that offset: along its run, or through runs that are whole chunks.
    template <class Visit>
    __device__ __forceinline__ void hop_evenly(const run_start &run, int offset, int bytes,
                                               Visit visit) const {
        const opgen_copying &way = shared_tile.copying;
        i64 global = run.global + offset;
        int shared = run.shared + offset;
        const int end =
            way.hop && offset < bytes ? shared + run.left * way.pitch : run.shared + bytes;
        OPGEN_NO_UNROLL
        for (; shared + chunk <= end; shared += way.shared_hop, global += way.global_hop)
            visit(in_global_memory<char>(global), shared, chunk);
        visit(in_global_memory<char>(global), shared, smaller(end - shared, chunk - 1));
    }

    __device__ __forceinline__ void store_all_ends(int bytes) const {
        const int along_hops = runs_along_hops();
        const u32 runs = shared_tile.copying.divided_runs * along_hops;
        OPGEN_NO_UNROLL
        for (u32 number = threadIdx.x; number < runs; number += OPGEN_THREADS)
            if (const run_start run = find_run(number, along_hops); run.left > 0)
                store_ends(in_global_memory<char>(run.global) - run.shared, run.shared,
                           run.shared + bytes);
    }

    template <class Word> static __device__ __forceinline__ void store_word(char *to, int from) {
        *reinterpret_cast<Word *>(to) = *in_shared_memory<Word>(from);
    }

    template <class Word>
    static __device__ __forceinline__ void store_if(bool is_wanted, char *base, int &at, int end) {
        if (is_wanted && at + int(sizeof(Word)) <= end) {
            store_word<Word>(base + at, at);
            at += sizeof(Word);
        }
    }

    // What lies before a run's whole chunks in growing words, and after them in shrinking ones.
    static __device__ __forceinline__ void store_ends(char *base, int at, int end) {
        store_if<u8>(at & 1, base, at, end);
        store_if<u16>(at & 2, base, at, end);
        store_if<u32>(at & 4, base, at, end);
        store_if<u64>(at & 8, base, at, end);
        at += (end - at) & -chunk;
        store_if<u64>(true, base, at, end);
        store_if<u32>(true, base, at, end);
        store_if<u16>(true, base, at, end);
        store_if<u8>(true, base, at, end);
    }
};

} // namespace opgen::gpu
