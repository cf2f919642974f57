// What a SORT's kernels share: their parameter, and arrays of ranks.
#pragma once

#include <opgen/gpu/block/totals.cuh>
#include <opgen/gpu/grid/entry.cuh>
#include <opgen/kernel/sort.hpp>

namespace opgen::gpu {

template <class Op, opgen_kernel_id Id> struct sort_kernel : kernel_base<Id> {
    using arguments = typename Op::opgen_arguments;
    using key = typename sort_row<Op>::key;
    using ranked = rank<key, u32>;

    opgen_sort_work work;
    arguments origin;
    strides<arguments> along;
    axes<arguments> kept;

    // Among the launch's rows. Where they lie along one axis, nothing branches.
    template <bool HasOneAxis = false>
    __device__ __forceinline__ sort_row<Op> row_at(i64 number) const {
        number += work.first_row;
        return {HasOneAxis ? kept.axis[0].stride.move(origin, number) : kept.locate(origin, number),
                along, work.n};
    }
};

// In shared or global memory. A wide key and its position lie apart, and so take no padding.
template <class Key> struct rank_array {
    using ranked = rank<Key, u32>;

    u64 *words;
    u32 *positions;

    __device__ __forceinline__ rank_array(void *memory, i64 capacity)
        : words(static_cast<u64 *>(memory)), positions(reinterpret_cast<u32 *>(words + capacity)) {}

    template <class Index> __device__ __forceinline__ ranked operator[](Index index) const {
        const u64 word = words[index];
        if constexpr (sizeof(Key) == sizeof word)
            return {positions[index], word};
        else
            return {u32(word), u32(word >> 32)};
    }

    template <class Index>
    __device__ __forceinline__ void set(Index index, const ranked &own) const {
        if constexpr (sizeof(Key) == sizeof *words)
            words[index] = own.key, positions[index] = own.at;
        else
            words[index] = u64(own.key) << 32 | own.at;
    }
};

// The sum over the block's earlier threads. A barrier must come between two calls.
template <class Count> __device__ __forceinline__ Count sum_before(Count own) {
    __shared__ Count totals[warps];
    Count sum = warp_scan(counting<Count>(), own);
    if (lane_id() == warp_size - 1)
        totals[warp_id()] = sum;
    __syncthreads();
    OPGEN_UNROLL
    for (int warp = 0; warp < warps - 1; warp++)
        sum += warp < warp_id() ? totals[warp] : 0;
    return sum - own;
}

} // namespace opgen::gpu
