// How a MAP reads transposed inputs: each block passes a tile of axes 0 and 1 through shared
// memory.
#pragma once

#include "rows.cuh"
#include "transfers.cuh"

namespace opgen::gpu {

// A tile is contiguous along axis 1, as it is read from memory. Each run of Width rows is shifted
// by one pack, so that the packs which a warp gathers along axis 0 lie in different banks.
template <int Width, int Side0, int Side1> struct tile_shape {
    template <int Axis> static constexpr int side = Axis == 0 ? Side0 : Side1;
    static constexpr int elements = Side0 * Side1 + Side0;

    // A thread's pack in one pass: its start along the axis that it runs on, and its row.
    template <int Axis> static __device__ __forceinline__ int2 coordinates(int pass) {
        const u32 pack = pass * OPGEN_THREADS + threadIdx.x, per_row = side<Axis> / Width;
        return {int(pack % per_row * Width), int(pack / per_row)};
    }

    // Where that pack starts in shared memory. Along axis 0, its lanes are Side1 apart.
    template <int Axis> static __device__ __forceinline__ int offset(int pass) {
        const int2 own = coordinates<Axis>(pass);
        const int a = Axis == 0 ? own.x : own.y, b = Axis == 0 ? own.y : own.x;
        return a * Side1 + a / Width * Width + b;
    }
};

} // namespace opgen::gpu
