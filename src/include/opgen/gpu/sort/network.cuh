// A block sorts its tile's runs of 2^k ranks by a bitonic network. Each thread has 16 in registers,
// and so makes up to four stages between one exchange through shared memory and the next.
#pragma once

#include "ranks.cuh"

#include <opgen/gpu/block/networks.cuh>

namespace opgen::gpu {

// With positions below the tile's size, a rank of a short key is two floats, each with half its
// bits. A GPU does arithmetic on floats at twice the rate at which it compares or selects.
template <class Key, bool HasShortPositions = false> struct sorting_network {
    static constexpr bool is_in_floats = HasShortPositions && sizeof(Key) == 4;
    using ranked = rank<Key, u32>;
    static constexpr int bits = 4, held = 1 << bits;
    static_assert(OPGEN_SORTED_TILE == held * OPGEN_THREADS && OPGEN_SORTED_TILE == 1 << 12);

    const rank_array<Key> tile = {shared_memory(), OPGEN_PADDED_TILE};

    // So that a thread's neighbours and a warp's both spread over the banks.
    static __device__ __forceinline__ int padded(int index) { return index + (index >> bits); }

    __device__ __forceinline__ ranked operator[](int index) const {
        const ranked own = tile[padded(index)];
        if constexpr (is_in_floats)
            return {own.at % OPGEN_SORTED_TILE, own.key << 10 | (own.at >> 12 & 0x3FF)};
        return own;
    }
    __device__ __forceinline__ void set(int index, const ranked &own) const {
        constexpr u32 whole = 0x4B000000; // from which floats count in ones
        if constexpr (is_in_floats)
            tile.set(padded(index),
                     {whole | (own.key & 0x3FF) << 12 | own.at, whole | own.key >> 10});
        else
            tile.set(padded(index), own);
    }

    // The runs that start before `end`. It begins and ends with a barrier.
    __device__ __forceinline__ void sort(int log_length, int end) const {
        const bool works = warp_id() * warp_size * held < end;
        ranked own[held];
        __syncthreads();
        if (works) {
            load(own, 0);
            sort_runs(own, log_length, [](ranked &a, ranked &b) { put_in_order(a, b); });
        }
        OPGEN_NO_UNROLL
        for (int size = bits + 1; size <= log_length; size++)
            merge(own, size, works);
        if (works)
            store(own, 0);
        __syncthreads();
    }

  private:
    static __device__ __forceinline__ void put_in_order(ranked &a, ranked &b) {
        if constexpr (is_in_floats) {
            const float high = gap(a.key, b.key), low = gap(a.at, b.at);
            const float swaps = __saturatef(__fmaf_rn(high, 0x1p22f, low));
            a = {moved_by(-swaps, low, a.at), moved_by(-swaps, high, a.key)};
            b = {moved_by(swaps, low, b.at), moved_by(swaps, high, b.key)};
        } else {
            const bool swaps = b.precedes(a);
            const ranked earlier = either(swaps, b, a);
            b = either(swaps, a, b);
            a = earlier;
        }
    }
    static __device__ __forceinline__ float gap(u32 a, u32 b) {
        return __fsub_rn(__uint_as_float(a), __uint_as_float(b));
    }
    static __device__ __forceinline__ u32 moved_by(float times, float gap, u32 from) {
        return __float_as_uint(__fmaf_rn(times, gap, __uint_as_float(from)));
    }

    // A thread's ranks differ in the four bits of their index from `low` up.
    static __device__ __forceinline__ int first_held(int low) {
        const int thread = threadIdx.x;
        return padded(thread >> low << (low + bits) | (thread & ((1 << low) - 1)));
    }
    __device__ __forceinline__ void load(ranked (&own)[held], int low) const {
        OPGEN_UNROLL
        for (int k = 0; k < held; k++)
            own[k] = tile[first_held(low) + k * padded(1 << low)];
    }
    __device__ __forceinline__ void store(const ranked (&own)[held], int low) const {
        OPGEN_UNROLL
        for (int k = 0; k < held; k++)
            tile.set(first_held(low) + k * padded(1 << low), own[k]);
    }

    // The later half of each run of 2^size goes backwards, which makes the run bitonic.
    __device__ __forceinline__ void store_mirrored(const ranked (&own)[held], int size) const {
        const int first = threadIdx.x * held, half = 1 << (size - 1);
        const int start = padded(first & half ? first ^ (half - 1) : first);
        OPGEN_UNROLL
        for (int k = 0; k < held; k++)
            tile.set(first & half ? start - k : start + k, own[k]);
    }

    // Runs of 2^size lie within a warp, as far as one exchange can reach.
    static __device__ __forceinline__ void await_run(int size) {
        if (size <= 2 * bits)
            __syncwarp();
        else
            __syncthreads();
    }

    __device__ __forceinline__ void merge(ranked (&own)[held], int size, bool works) const {
        const int top = (size - 1) / bits * bits;
        await_run(size);
        if (works)
            store_mirrored(own, size);
        OPGEN_NO_UNROLL
        for (int low = top; low >= 0; low -= bits) {
            await_run(low + bits);
            if (!works && low < 2 * bits) // above those bits, every thread holds part of each run
                continue;
            load(own, low);
            OPGEN_UNROLL
            for (int bit = bits - 1; bit >= 0; bit--)
                if (low + bit < size)
                    compare_across(own, bit);
            if (low > 0)
                store(own, low);
            if (low == 2 * bits)
                __syncthreads();
        }
    }

    static __device__ __forceinline__ void compare_across(ranked (&own)[held], int bit) {
        OPGEN_UNROLL
        for (int a = 0; a < held; a++)
            if (!(a >> bit & 1))
                put_in_order(own[a], own[a | 1 << bit]);
    }
};

} // namespace opgen::gpu
