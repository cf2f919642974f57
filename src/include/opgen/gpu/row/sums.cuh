// The last step of an `out column`: its partial rows are added up, in a fixed order.
#pragma once

#include "rounds.cuh"

namespace opgen::gpu {

template <class Op> struct column_sums {
    using sums = typename Op::opgen_sums;

    opgen_thread_groups thread_groups;
    sums origin;
    axes<sums> folded;
    i64 n, partial_rows;

    template <class... Total, class... Sum>
    __device__ __forceinline__ void run(const group<Total...> &totals, types<group<Sum...>>) const {
        const thread_coords thread(thread_groups, blockIdx.x);
        const i64 i = i64(thread.item_set) * thread_groups.items + thread.item;
        const sums at = folded.locate(origin, smaller(i, n - 1));
        (add_up(member<Total>(totals), member<Sum>(at), thread, i), ...);
    }

  private:
    template <int Index, class C, class S>
    __device__ __forceinline__ void add_up(const inout<Index, C> &from, const out<Index, S> &to,
                                           const thread_coords &thread, i64 i) const {
        C acc = 0;
#pragma unroll 8
        for (i64 row = thread.rank; row < (i < n ? partial_rows : 0);
             row += thread_groups.group_size)
            acc = builtin::add::combine(acc, decode<C>(from.data[row * n + i]));
        acc = group_reduce(builtin::add(), acc, thread_groups.group_size, thread.spacing);
        if (thread.rank == 0 && i < n)
            *to.data = encode<S>(acc);
    }
};

template <class Op> struct row_sums : kernel_base<OPGEN_ROW_SUMS> {
    column_sums<Op> work;
    row_round round;

    __device__ __forceinline__ void run() const {
        await_stream();
        work.run(round.totals_from<Op>(0), types<typename Op::opgen_sums>());
    }
};

} // namespace opgen::gpu
