// Sorting what one thread holds in registers.
#pragma once

#include <opgen/gpu/machine.cuh>

namespace opgen::gpu {

// Sorts each run of 2^log_length by Batcher's odd-even merges.
template <class X, int Count, class PutInOrder>
__device__ __forceinline__ void sort_runs(X (&own)[Count], int log_length,
                                          const PutInOrder &put_in_order) {
    OPGEN_UNROLL
    for (int size = 1; 1 << size < 2 * Count; size++) {
        if (size > log_length)
            return;
        OPGEN_UNROLL
        for (int bit = size - 1; bit >= 0; bit--) {
            OPGEN_UNROLL
            for (int a = 0; a < Count; a++) {
                const int b = a + (1 << bit);
                if ((a >> bit & 1) == (bit < size - 1) && a >> size == b >> size && b < Count)
                    put_in_order(own[a], own[b % Count]);
            }
        }
    }
}

} // namespace opgen::gpu
