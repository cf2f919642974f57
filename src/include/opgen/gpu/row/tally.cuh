// A thread's running sums of the `out column` arguments, in registers.
#pragma once

#include "share.cuh"
#include "totals.cuh"

namespace opgen::gpu {

template <class Op, class = typename row_groups<Op>::totals, class = typename Op::opgen_sums>
struct tally;

template <class Op, class... Total, class... Sum> struct tally<Op, group<Total...>, group<Sum...>> {
    static constexpr int width = row_width<Op>, most_steps = share_steps<Op>;
    held<group<Sum...>, width> sums[most_steps];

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

    // The block's rows, in order, make one partial row. They meet where the copies were.
    __device__ __forceinline__ void leave(const share<Op> &own, const group<Total...> &to) const {
        const int items = own.work.shape.teams.items;
        char *start = shared_memory() + own.work.shape.tile_start;
        const int room = int(blockDim.x / warp_size) * own.work.shape.room;
        const auto all = laid_out(types<group<Total...>>(), start, room);
        __syncthreads();
        OPGEN_UNROLL
        for (int step = 0; step < most_steps; step++)
            if (const int e = own.item * own.length + own.position(step) - own.begin;
                step < own.steps)
                (post(of<Sum, width>(sums[step]), member<Total>(all).data + e), ...);
        __syncthreads();
        OPGEN_NO_UNROLL
        for (int e = int(threadIdx.x); e < own.length; e += int(blockDim.x))
            ((member<Total>(to).data[own.begin + e] =
                  over_items(moved(member<Total>(all), e), items, own.length)),
             ...);
    }

  private:
    template <class Which, int Width>
    static __device__ __forceinline__ auto &of(slot<Which, Width> &own) {
        return own.values;
    }
    template <class Which, int Width>
    static __device__ __forceinline__ auto &of(const slot<Which, Width> &own) {
        return own.values;
    }

    template <class C>
    static __device__ __forceinline__ void add_to(C &sum, std::common_type_t<C> more) {
        sum = builtin::add::combine(sum, more);
    }

    template <class C>
    static __device__ __forceinline__ void post(const C (&values)[width], bits_t<C> *to) {
        pack<C, width>::of(values).store(to);
    }
};

} // namespace opgen::gpu
