// MAP on contiguous arrays: one list, or a batch of them.
#pragma once

#include <opgen/gpu/grid/batch.cuh>
#include <opgen/gpu/memory/relay.cuh>

namespace opgen::gpu {

template <class Op> struct map_dense : kernel_base<OPGEN_MAP_DENSE> {
    using arguments = typename Op::opgen_arguments;

    static constexpr int width = traits<arguments>::width;
    using tuned = tuning::dense_map<width, width * traits<arguments>::bytes_read, has_efforts<Op>>;
    static constexpr int short_depth = tuned::short_depth, depth = tuned::long_depth;
    static constexpr int threads = OPGEN_THREADS / short_depth, max_threads = threads;
    static constexpr int tile = threads * width * short_depth, long_tile = threads * width * depth;

    arguments origin;
    i64 n;

    __device__ __forceinline__ int per_block() const {
        return n >> OPGEN_LOG_LONG_MAP ? long_tile : tile;
    }

    __device__ __forceinline__ void run(u32 block = blockIdx.x) const {
        const i64 first = i64(block) * per_block();
        const int size = int(smaller(n - first, per_block()));
        const int packed = is_aligned<width>(origin) ? size / width * width : 0;
        const arguments at = moved(origin, first);
        await_stream();
        if constexpr (traits<arguments>::has_structs)
            map_packs(relay_policy<traits<arguments>::widest>(size == per_block()), at, packed);
        else
            map_packs(aligned_policy(), at, packed);
        // The tail, or all of it where an array is not aligned to its packs.
        if (width > 1) { // nvcc 12.1 cannot discard this at compile time
            OPGEN_NO_UNROLL
            for (int element = packed + int(threadIdx.x); element < size; element += threads)
                map_at<Op>(moved(at, element));
        }
    }

  private:
    // Every load comes before the first store, which keeps them all in flight.
    template <class Policy>
    static __device__ __forceinline__ void map_packs(Policy policy, const arguments &at, int end) {
        const auto start = [](int d) { return int(d * threads + threadIdx.x) * width; };
        fragment<arguments, width> packs[depth];
        OPGEN_UNROLL
        for (int d = 0; d < depth; d++)
            if (start(d) < end)
                packs[d].load(policy, moved(at, start(d)));
        OPGEN_UNROLL
        for (int d = 0; d < depth; d++)
            if (start(d) < end)
                packs[d].template map<Op>(policy, moved(at, start(d)));
    }
};

template <class Op> struct map_batch : kernel_base<OPGEN_MAP_BATCH> {
    static constexpr int threads = map_dense<Op>::threads, max_threads = threads;
    // Within the 4 KB of parameters that every GPU and driver take.
    static constexpr int capacity = 4000 / (sizeof(map_dense<Op>) + 4);

    batch<map_dense<Op>, capacity> all;

    __device__ __forceinline__ void run() const {
        const int list = all.find();
        all.lists[list].run(blockIdx.x - all.first_block[list]);
    }
};

} // namespace opgen::gpu
