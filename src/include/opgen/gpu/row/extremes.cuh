// A pass that is just the row_max or row_min of an array. No order changes that, so it takes the
// packs as they lie. sm_80 compares 16-bit numbers two at a time.
#pragma once

#include "stretch.cuh"

namespace opgen::gpu {

template <class Op, int Pass>
using first_collective = typename passes<Op>::template at<passes<Op>::template first<Pass>>;

template <int Index, class S> types<S> type_of_input(const in<Index, S> *);
template <int Index> types<void> type_of_input(const void *);

template <class Op, int Pass,
          class = decltype(type_of_input<first_collective<Op, Pass>::argument>(
              std::declval<typename Op::opgen_elements *>()))>
struct array_extreme;

template <class Op, int Pass> struct array_extreme<Op, Pass, types<void>> {
    static constexpr bool is_the_pass = false;
};

template <class Op, int Pass, class S> struct array_extreme<Op, Pass, types<S>> {
    using input = in<first_collective<Op, Pass>::argument, S>;
    using fold = fold_t<Op, passes<Op>::template first<Pass>>;
    static constexpr bool is_the_pass = passes<Op>::template size<Pass> == 1;
    static constexpr bool larger =
        std::is_same_v<typename first_collective<Op, Pass>::way, row_max>;
    static constexpr int width = row_width<Op>;

    static __device__ __forceinline__ compute_t<S> of(const stretch<Op> &part) {
        const bits_t<S> *data = member<input>(part.tile).data;
        const packs_between<width> packs(misalignment<width>(member<input>(part.at)), part.count);
        const int first = packs.head + part.rank * width, step = part.group_size() * width;
        compute_t<S> acc;
        if constexpr (OPGEN_ARCH >= 800 && width > 1 && is_narrow<S> && sizeof(bits_t<S>) == 2)
            acc = by_pairs(data, first, packs.end, step);
        else
            acc = by_lanes(data, first, packs.end, step);
        packs.visit_the_rest(part.rank, part.group_size(),
                             [&](int e) { acc = fold::combine(acc, decode<S>(data[e]), 0); });
        return acc;
    }

  private:
    // Two at a time. The last may come twice.
    template <class Visit>
    static __device__ __forceinline__ void visit_packs(const bits_t<S> *data, int first, int end,
                                                       int step, Visit visit) {
        OPGEN_NO_UNROLL
        for (int e = first; e < end; e += 2 * step)
            visit(pack<S, width>::load(data + e),
                  pack<S, width>::load(data + (e + step < end ? e + step : e)));
    }

    static __device__ __forceinline__ compute_t<S> by_lanes(const bits_t<S> *data, int first,
                                                            int end, int step) {
        compute_t<S> acc = fold::identity(0);
        visit_packs(data, first, end, step, [&](pack<S, width> a, pack<S, width> b) {
            OPGEN_UNROLL
            for (int lane = 0; lane < width; lane++)
                acc = fold::combine(acc, fold::combine(a[lane], b[lane], 0), 0);
        });
        return acc;
    }

    static __device__ __forceinline__ float by_pairs(const u16 *data, int first, int end,
                                                     int step) {
        auto acc = pack<S, 2>::splat(format_t<S>::highest | larger * format_t<S>::sign);
        visit_packs(data, first, end, step, [&](pack<S, width> a, pack<S, width> b) {
            OPGEN_UNROLL
            for (int at = 0; at < width / 2; at++)
                acc.words[0] = of_pairs(acc.words[0], of_pairs(a.words[at], b.words[at]));
        });
        return float_extreme<larger>(acc[0], acc[1]);
    }

    static __device__ __forceinline__ u32 of_pairs(u32 a, u32 b) {
        if constexpr (std::is_same_v<S, f16> && larger)
            asm("max.NaN.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
        else if constexpr (std::is_same_v<S, f16>)
            asm("min.NaN.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
        else if constexpr (larger)
            asm("max.NaN.bf16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
        else
            asm("min.NaN.bf16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
        return a;
    }
};

} // namespace opgen::gpu
