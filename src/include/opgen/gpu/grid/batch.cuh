// Several lists of contiguous arrays in one launch. They travel as the kernel's parameter, so that
// nothing is copied beforehand and a graph can capture them.
#pragma once

#include "launch.cuh"

namespace opgen::gpu {

template <class List, int Capacity> struct batch {
    static constexpr int capacity = Capacity;
    int count = 0;
    u32 first_block[Capacity + 1];
    List lists[Capacity];

    batch() { first_block[0] = 0; }
    i64 blocks() const { return first_block[count]; }
    bool has_room(i64 more_blocks) const {
        return count < Capacity && blocks() + more_blocks <= INT32_MAX;
    }

    void add(const List &list, i64 own_blocks) {
        lists[count] = list;
        first_block[count + 1] = first_block[count] + u32(own_blocks);
        count++;
    }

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
