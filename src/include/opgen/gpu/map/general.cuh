// MAP with small arrays, in any layout. A thread takes one element.
#pragma once

#include <opgen/gpu/grid/entry.cuh>
#include <opgen/kernel/axes.hpp>
#include <opgen/kernel/fragment.hpp>

namespace opgen::gpu {

template <class Op> struct map_general : kernel_base<OPGEN_MAP_GENERAL> {
    typename Op::opgen_arguments origin;
    axes<typename Op::opgen_arguments> kept;
    i64 n;

    __device__ __forceinline__ void run() const {
        const i64 element = i64(blockIdx.x) * OPGEN_THREADS + threadIdx.x;
        await_stream();
        if (element < n)
            map_at<Op>(kept.locate(origin, element));
    }
};

} // namespace opgen::gpu
