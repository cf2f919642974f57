// Radix selection in one block: a bound, up to which lie about so many of some ranks.
#pragma once

#include "ranks.cuh"

namespace opgen::gpu {

// Its histogram takes the start of the block's shared memory.
template <class Key> struct bound_finder {
    using ranked = rank<Key, u32>;
    static constexpr int digit_bits = 11, bins_each = (1 << digit_bits) / OPGEN_THREADS;

    u32 least, most;               // ranks that may lie up to the bound
    u32 before = 0, through = ~0U; // those that lie before the latest bin, and up to its end

    // `for_each` shows this thread's ranks to its argument. It ends with a barrier.
    template <class ForEach>
    __device__ __forceinline__ ranked find(int key_bits, u32 n, const ForEach &for_each) {
        const Key key = narrow<Key>(key_bits, [&](const auto &count) {
            for_each([&](const ranked &own) { count(own.key, true); });
        });
        if (through <= most)
            return {~0U - 1, key}; // which leaves out padding
        const u32 at = narrow<u32>(32 - __clz(n), [&](const auto &count) {
            for_each([&](const ranked &own) { count(own.at, own.key == key); });
        });
        return {smaller(at, ~0U - 1), key};
    }

  private:
    // Returns the last value of the bin in which it ends.
    template <class Value, class ForEach>
    __device__ __forceinline__ Value narrow(int bits, const ForEach &for_each) {
        u32 *bins = reinterpret_cast<u32 *>(shared_memory());
        Value low = 0;
        OPGEN_NO_UNROLL
        while (bits > 0 && through > most) {
            const int width = smaller(bits, digit_bits);
            bits -= width;
            clear(bins);
            for_each([&](Value value, bool takes_part) {
                const Value digit = Value(value - low) >> bits;
                if (takes_part & (digit < Value(1) << width))
                    atomicAdd(bins + u32(digit), 1);
            });
            low += Value(choose_bin(bins)) << bits;
        }
        return low + ((Value(1) << bits) - 1);
    }

    static __device__ __forceinline__ void clear(u32 *bins) {
        OPGEN_UNROLL
        for (int k = 0; k < bins_each / 4; k++)
            reinterpret_cast<uint4 *>(bins)[k * OPGEN_THREADS + threadIdx.x] = {};
        __syncthreads();
    }

    __device__ __forceinline__ u32 choose_bin(const u32 *bins) {
        __shared__ uint3 chosen;
        __syncthreads();
        pack<u32, 4> own[bins_each / 4];
        u32 total = 0;
        OPGEN_UNROLL
        for (int k = 0; k < bins_each; k++) {
            if (k % 4 == 0)
                own[k / 4] = own->load(bins + threadIdx.x * bins_each + k);
            total += own[k / 4][k % 4];
        }
        u32 sum = before + sum_before(total);
        if (sum < least && sum + total >= least) {
            OPGEN_UNROLL
            for (int k = 0; k < bins_each; sum += own[k / 4][k % 4], k++)
                if (sum < least)
                    chosen = {threadIdx.x * bins_each + k, sum, sum + own[k / 4][k % 4]};
        }
        __syncthreads();
        before = chosen.y, through = chosen.z;
        return chosen.x;
    }
};

} // namespace opgen::gpu
