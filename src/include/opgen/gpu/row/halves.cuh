// A pass that is just the row_max or row_min of a 16-bit array, which sm_80 takes two at a time.
#pragma once

#include <opgen/gpu/machine.cuh>
#include <opgen/kernel/row.hpp>

namespace opgen::gpu {

template <class Op, int Pass>
using first_collective = typename passes<Op>::template at<passes<Op>::template first<Pass>>;

template <class Op, int Pass, class S>
constexpr bool takes_array_of =
    is_in<in<first_collective<Op, Pass>::argument, S>, typename Op::opgen_elements>;

template <class Op, int Pass>
constexpr bool is_extreme_of_halves =
    OPGEN_ARCH >= 800 && passes<Op>::template size<Pass> == 1 &&
    (takes_array_of<Op, Pass, f16> ||
     takes_array_of<Op, Pass, bf16>)&&traits<typename Op::opgen_elements>::width
        > 1;

template <class S, bool Larger> __device__ __forceinline__ u32 extreme_of_pairs(u32 a, u32 b) {
    if constexpr (std::is_same_v<S, f16> && Larger)
        asm("max.NaN.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    else if constexpr (std::is_same_v<S, f16>)
        asm("min.NaN.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    else if constexpr (Larger)
        asm("max.NaN.bf16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    else
        asm("min.NaN.bf16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}

// Of the packs that start at first, first + step and so on.
template <class Op, int Pass, int Width>
__device__ __forceinline__ float extreme_of_halves(const typename Op::opgen_elements &tile,
                                                   int first, int end, int step) {
    using own = first_collective<Op, Pass>;
    using S = std::conditional_t<takes_array_of<Op, Pass, f16>, f16, bf16>;
    constexpr bool larger = std::is_same_v<typename own::way, row_max>;
    const u16 *data = member<in<own::argument, S>>(tile).data;
    auto acc = pack<S, 2>::splat(format_t<S>::highest | larger * format_t<S>::sign);
    OPGEN_NO_UNROLL
    for (int e = first; e < end; e += 2 * step) {
        const auto a = pack<S, Width>::load(data + e),
                   b = pack<S, Width>::load(data + (e + step < end ? e + step : e));
        OPGEN_UNROLL
        for (int at = 0; at < Width / 2; at++)
            acc.words[0] = extreme_of_pairs<S, larger>(
                acc.words[0], extreme_of_pairs<S, larger>(a.words[at], b.words[at]));
    }
    return float_extreme<larger>(acc[0], acc[1]);
}

} // namespace opgen::gpu
