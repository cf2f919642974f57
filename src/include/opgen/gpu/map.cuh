// MAP on the GPU, for contiguous arrays.
#pragma once

#include "launch.cuh"

#include <opgen/kernel/map.hpp>

namespace opgen::gpu {

template <class Arguments> struct map_tuning;

template <class... Argument> struct map_tuning<group<Argument...>> {
    static constexpr int widest = largest_of({element_size<Argument>...});
    // The widest array moves 16 bytes at a time, and every access of a warp is contiguous.
    static constexpr int width = widest ? widest_access / widest : 1;
    // Measured on an H200: one pack a thread is fastest once a thread loads 32 bytes. With less,
    // two packs gain 13% on gelu bf16 and cost 1% on relu f32; four cost 5% there.
    static constexpr int depth = width * (read_size<Argument> + ... + 0) >= 32 ? 1 : 2;
    static constexpr int threads = 256 / depth;
    static constexpr int tile = threads * width * depth;
};

template <class... Argument>
OPGEN_INLINE bool all_aligned(const group<Argument...> &arguments, [[maybe_unused]] int width) {
    return (is_aligned(static_cast<const Argument &>(arguments), width) && ...);
}

template <class Op, class Tuning = map_tuning<typename Op::opgen_arguments>>
__global__ void __launch_bounds__(Tuning::threads)
    map_dense(const typename Op::opgen_arguments arguments, i64 n, bool aligned) {
    constexpr int threads = Tuning::threads, width = Tuning::width, depth = Tuning::depth;
    const i64 first = i64(blockIdx.x) * Tuning::tile;
    const int size = n - first < Tuning::tile ? int(n - first) : Tuning::tile;
    const int packed = aligned ? size / width * width : 0;
    await_stream();

    const int own = int(threadIdx.x) * width;
    if (own < packed)
        map_share<Op>(dense_share<width, depth, threads * width>{first + own, packed - own},
                      arguments);
    // The tail, or all of it where an array is not aligned to its packs.
    if constexpr (width > 1) {
#pragma unroll 1
        for (int at = packed + int(threadIdx.x); at < size; at += 2 * threads)
            map_share<Op>(dense_share<1, 2, threads>{first + at, size - at}, arguments);
    }
}

template <class Op> opgen_status map(const opgen_plan *plan) {
    using tuning = map_tuning<typename Op::opgen_arguments>;
    const auto arguments = Op::opgen_arguments::bind(*plan);
    return launch<map_dense<Op>>(*plan, {divide_up(plan->n, tuning::tile), tuning::threads},
                                 arguments, plan->n, all_aligned(arguments, tuning::width));
}

} // namespace opgen::gpu
