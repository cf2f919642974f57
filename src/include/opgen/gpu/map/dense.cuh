// MAP on contiguous arrays: one list, or a batch of them.
#pragma once

#include <opgen/gpu/grid/batch.cuh>
#include <opgen/gpu/memory/relay.cuh>

namespace opgen::gpu {

template <class Op> struct dense_map {
    using arguments = typename Op::opgen_arguments;

    static constexpr int width = traits<arguments>::width;
    using tuned = tuning::dense_map<width, width * traits<arguments>::bytes_read, has_efforts<Op>>;
    static constexpr int short_depth = tuned::short_depth, depth = tuned::long_depth;
    static constexpr int threads = OPGEN_THREADS / short_depth;

    arguments origin;
    i64 n;

    static dense_map of(const opgen_plan &plan) { return {arguments::bind(plan), plan.n}; }
    OPGEN_INLINE int tile() const {
        return threads * width * (n >> tuned::log_long ? depth : short_depth);
    }
    OPGEN_INLINE i64 blocks() const { return divide_up(n, tile()); }

    __device__ __forceinline__ void run(u32 block) const {
        const i64 first = i64(block) * tile();
        const int size = int(smaller(n - first, tile()));
        const int packed = is_aligned<width>(origin) ? size / width * width : 0;
        const arguments at = moved(origin, first);
        await_stream();
        if constexpr (traits<arguments>::has_structs)
            map_packs(relay_site<traits<arguments>::widest>(size == tile()), at, packed);
        else
            map_packs(aligned_site(), at, packed);
        // The tail, or all of it where an array is not aligned to its packs.
        if (width > 1) { // nvcc 12.1 cannot discard this at compile time
            OPGEN_NO_UNROLL
            for (int element = packed + int(threadIdx.x); element < size; element += threads)
                map_at<Op>(moved(at, element));
        }
    }

  private:
    // Every load comes before the first store, which keeps them all in flight.
    template <class Site>
    static __device__ __forceinline__ void map_packs(Site site, const arguments &at, int end) {
        const auto start = [](int d) { return int(d * threads + threadIdx.x) * width; };
        held<arguments, width> packs[depth];
        OPGEN_UNROLL
        for (int d = 0; d < depth; d++)
            if (start(d) < end)
                packs[d].load(site, moved(at, start(d)));
        OPGEN_UNROLL
        for (int d = 0; d < depth; d++)
            if (start(d) < end)
                packs[d].template map<Op>(site, moved(at, start(d)));
    }
};

template <class Op>
__global__ void __launch_bounds__(dense_map<Op>::threads) map_dense(const dense_map<Op> list) {
    list.run(blockIdx.x);
}

template <class Op> OPGEN_OUT_OF_LINE opgen_status launch_dense_map(const opgen_plan *plan) {
    const auto list = dense_map<Op>::of(*plan);
    return launch<map_dense<Op>>(*plan, {list.blocks(), list.threads}, list);
}

// Within the 4 KB of parameters that every GPU and driver take.
template <class Op> using map_lists = batch<dense_map<Op>, 4000 / (sizeof(dense_map<Op>) + 4)>;

template <class Op>
__global__ void __launch_bounds__(dense_map<Op>::threads)
    map_batch(const __grid_constant__ map_lists<Op> all) {
    const int list = all.find();
    all.lists[list].run(blockIdx.x - all.first_block[list]);
}

template <class Op> opgen_status launch_map_batch(const opgen_plan *plans) {
    opgen_status status = OPGEN_OK;
    for (int next = 0; next < plans->count && status == OPGEN_OK;) {
        map_lists<Op> all;
        for (; next < plans->count; next++) {
            const auto list = dense_map<Op>::of(plans[next]);
            if (!all.has_room(list.blocks()))
                break;
            all.add(list, list.blocks());
        }
        status = all.count
                     ? launch<map_batch<Op>>(*plans, {all.blocks(), dense_map<Op>::threads}, all)
                     : launch_dense_map<Op>(&plans[next++]);
    }
    return status;
}

} // namespace opgen::gpu
