// A ragged SCAN. A warp first totals what follows its share's last cut, for the shares after it,
// and so reads those elements twice.
#pragma once

#include "window.cuh"

namespace opgen::gpu {

template <class Op>
using ragged_scan = ragged_work<Op, typename fold<Op>::arrays, Op::opgen_reverse>;

template <class Op>
__device__ __forceinline__ auto left_by(const ragged_scan<Op> &work, const fold<Op> &clauses,
                                        const merge_share &portion) {
    const i64 start = smaller(work.cuts.start_of(portion.to.cuts), portion.to.elements);
    const merge_share tail = {
        {start > portion.from.elements ? start : portion.from.elements, portion.to.cuts},
        portion.to};
    window<Op, ragged_scan<Op>> next(work, clauses, tail, clauses.identity());
    OPGEN_NO_UNROLL
    for (; next.is_open(); next.advance()) {
        next.read();
        next.take_all();
    }
    return next.carried;
}

template <class Op, class Window> __device__ __forceinline__ void scan_window(Window &own) {
    using state = typename Op::opgen_state;
    constexpr int width = ragged_scan<Op>::width;
    fragment<typename Op::opgen_outputs, width> results;
    own.scan([&](int k, const state &, const state &before, const state &after) {
        if (k % width == 0)
            results = {};
        if (own.has(k))
            own.clauses_of(k).finish(Op::opgen_exclusive ? before : after, own.pack_of(k), results,
                                     k % width);
        if (k % width == width - 1)
            own.store(k + 1 - width, results);
    });
}

template <class Op> struct scan_ragged : ragged_kernel<OPGEN_SCAN_RAGGED, Op, ragged_scan<Op>> {
    using base = ragged_kernel<OPGEN_SCAN_RAGGED, Op, ragged_scan<Op>>;
    using base::length, base::scratch, base::work;

    __device__ __forceinline__ void run() const {
        await_stream();
        const fold<Op> clauses(work.constants);
        const u32 block = gridDim.x > 1 ? take_ticket(scratch.counters) : 0;
        const merge_share portion = merge_share::of(work.cuts, block, length);
        OPGEN_NO_UNROLL
        for (i64 cut = portion.from.cuts + lane_id(); cut < portion.to.cuts; cut += warp_size)
            require_order(clauses, work.cuts.start_of(cut), work.cuts[cut]);
        const auto before =
            state_before_share(clauses, portion, left_by(work, clauses, portion), block, scratch);
        window<Op, ragged_scan<Op>> next(work, clauses, portion, before);
        OPGEN_NO_UNROLL
        for (; next.is_open(); next.advance()) {
            next.read();
            scan_window<Op>(next);
        }
    }
};

} // namespace opgen::gpu
