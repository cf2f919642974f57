// The last step of an `out column`: its partial rows are added up, in a fixed order.
#pragma once

#include "rounds.cuh"

namespace opgen::gpu {

template <class Op> struct column_sums {
    using sums = typename Op::opgen_sums;

    opgen_teams teams;
    sums origin;
    axes<sums> folded;
    i64 n, partial_rows;

    column_sums(const opgen_plan &plan, const opgen_row_work &work)
        : origin(sums::bind(plan)), folded(plan.layout->folded), n(plan.n),
          partial_rows(work.sum_rows) {
        const int most = partial_rows > tuning::few_partial_rows ? 8 : 64;
        const int items = power_of_two(2 * n - 1, most);
        teams = {true, items, OPGEN_THREADS / items, 1, divide_up(n, items)};
    }

    template <class... Total, class... Sum>
    __device__ __forceinline__ void run(const group<Total...> &totals, types<group<Sum...>>) const {
        const seat own(teams, blockIdx.x);
        const i64 i = i64(own.group) * teams.items + own.item;
        const sums at = folded.locate(origin, smaller(i, n - 1));
        (add_up(member<Total>(totals), member<Sum>(at), own, i), ...);
    }

  private:
    template <int Index, class C, class S>
    __device__ __forceinline__ void add_up(const inout<Index, C> &from, const out<Index, S> &to,
                                           const seat &own, i64 i) const {
        C acc = 0;
#pragma unroll 8
        for (i64 row = own.member; row < (i < n ? partial_rows : 0); row += teams.team)
            acc = builtin::add::combine(acc, decode<C>(from.data[row * n + i]));
        acc = team_total(builtin::add(), acc, teams.team, own.spacing);
        if (own.member == 0 && i < n)
            *to.data = encode<S>(acc);
    }
};

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS)
    row_sums(const __grid_constant__ column_sums<Op> work, const row_round round) {
    await_stream();
    work.run(round.totals_from<Op>(0), types<typename Op::opgen_sums>());
}

} // namespace opgen::gpu
