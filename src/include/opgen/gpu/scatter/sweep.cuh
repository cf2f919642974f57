// Before and after a SCATTER whose target has floats standing in for it.
#pragma once

#include <opgen/gpu/grid/entry.cuh>
#include <opgen/kernel/accumulators.hpp>

namespace opgen::gpu {

template <class Op> struct scatter_sweep : kernel_base<OPGEN_SCATTER_SWEEP> {
    opgen_accumulators floats;

    __device__ __forceinline__ void run() const {
        await_stream();
        if (const i64 index = i64(blockIdx.x) * OPGEN_THREADS + threadIdx.x;
            index < floats.target.size)
            accumulators<Op>::sweep(floats, index);
    }
};

} // namespace opgen::gpu
