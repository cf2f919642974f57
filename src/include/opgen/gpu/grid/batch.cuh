// Several lists of contiguous arrays in one launch. They travel as the kernel's parameter, so that
// nothing is copied beforehand and a graph can capture them.
#pragma once

#include "entry.cuh"

namespace opgen::gpu {

template <class List, int Capacity> struct batch {
    int count;
    u32 first_block[Capacity + 1];
    List lists[Capacity];

    // Which list this block works on.
    __device__ __forceinline__ int find() const {
        int low = 0;
        for (int high = count; high - low > 1;) {
            const int middle = (low + high) / 2;
            (blockIdx.x < first_block[middle] ? high : low) = middle;
        }
        return low;
    }
};

} // namespace opgen::gpu
