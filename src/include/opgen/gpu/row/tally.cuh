// A thread's running sums of the `out column` arguments, in registers.
#pragma once

#include "share.cuh"
#include "totals.cuh"

namespace opgen::gpu {

template <class Op, class = typename row_groups<Op>::totals, class = typename Op::opgen_sums>
struct tally;

template <class Op, class... Total, class... Sum> struct tally<Op, group<Total...>, group<Sum...>> {
    static constexpr int width = row_width<Op>, most_steps = share_steps<Op>;
    fragment<group<Sum...>, width> sums[most_steps];

    // Of those lanes. The compiler must know all three numbers.
    __device__ __forceinline__ void add(const row_values<Op, width, 1> &values, int step, int first,
                                        int end) {
        OPGEN_UNROLL
        for (int lane = first; lane < end; lane++)
            (add_to(of<Sum, width>(sums[step])[lane], of<Sum, width>(values)[lane]), ...);
    }

    // Registers cannot be indexed, so this is slow.
    __device__ __forceinline__ void add_one(const row_values<Op, 1, 1> &values, int step,
                                            int lane) {
        OPGEN_UNROLL
        for (int at = 0; at < most_steps * width; at++)
            (add_to(of<Sum, width>(sums[at / width])[at % width],
                    at == step * width + lane ? of<Sum, 1>(values)[0] : 0),
             ...);
    }

    // The block's rows, in order, make one partial row. They are added up where the copies were.
    __device__ __forceinline__ void leave(const share<Op> &portion,
                                          const group<Total...> &to) const {
        const int items = portion.work.shape.thread_groups.items;
        char *start = shared_memory() + portion.work.shape.tile_start;
        const int capacity = int(blockDim.x / warp_size) * portion.work.shape.capacity;
        const auto all = laid_out(types<group<Total...>>(), start, capacity);
        __syncthreads();
        OPGEN_UNROLL
        for (int step = 0; step < most_steps; step++)
            if (const int e =
                    portion.item * portion.length + portion.position(step) - portion.begin;
                step < portion.steps)
                (store_status(of<Sum, width>(sums[step]), member<Total>(all).data + e), ...);
        __syncthreads();
        OPGEN_NO_UNROLL
        for (int e = int(threadIdx.x); e < portion.length; e += int(blockDim.x))
            ((member<Total>(to).data[portion.begin + e] =
                  over_items(moved(member<Total>(all), e), items, portion.length)),
             ...);
    }

  private:
    template <class Which, int Width>
    static __device__ __forceinline__ auto &of(slot<Which, Width> &portion) {
        return portion.values;
    }
    template <class Which, int Width>
    static __device__ __forceinline__ auto &of(const slot<Which, Width> &portion) {
        return portion.values;
    }

    template <class C>
    static __device__ __forceinline__ void add_to(C &sum, std::common_type_t<C> more) {
        sum = builtin::add::combine(sum, more);
    }

    template <class C>
    static __device__ __forceinline__ void store_status(const C (&values)[width], bits_t<C> *to) {
        pack<C, width>::of(values).store(to);
    }
};

} // namespace opgen::gpu
