// The rounds of a row_best. Each thread sorts its candidates once, and then offers the first that
// it has left.
#pragma once

#include "exchange.cuh"

#include <opgen/gpu/block/networks.cuh>

namespace opgen::gpu {

template <int Rounds, class Fold, class State, int Count, class Tile, class Results>
__device__ __forceinline__ void take_in_order(const Fold &fold, State (&own)[Count],
                                              exchange<Tile> &threads, Results &known) {
    sort_runs(own, Count, [&](State &a, State &b) {
        auto &x = fold.part_of(a), &y = fold.part_of(b);
        const bool swaps = y.own.precedes(x.own);
        const auto earlier = either(swaps, y, x);
        y = either(swaps, x, y), x = earlier;
    });
    [[maybe_unused]] constexpr int unrolled = Rounds <= 16 ? 16 : 1;
#pragma unroll unrolled
    for (int round = 0; round < Rounds; round++) {
        State first[] = {own[0]};
        threads.template reduce<Tile::folded, scope::cluster>(fold, first);
        const bool is_taken = fold.part_of(*first).own.at == fold.part_of(*own).own.at;
        static_for<Count>([&](int k) {
            const State next = k + 1 < Count ? own[(k + 1) % Count] : fold.identity();
            fold.part_of(own[k]) = either(is_taken, fold.part_of(next), fold.part_of(own[k]));
        });
        fold.finish(*first, known);
    }
}

} // namespace opgen::gpu
