// A ragged REDUCE. A window's scan goes to shared memory, where each cut finds its segment's total.
// The segment that a share's first cut ends is stored last, with what earlier shares hold of it.
#pragma once

#include "window.cuh"

namespace opgen::gpu {

template <class Op> using ragged_inputs = ragged_work<Op, typename Op::opgen_inputs, false>;

template <class Op> struct ragged_reduction : ragged_inputs<Op> {
    using state = typename Op::opgen_state;
    using windows = window<Op, ragged_inputs<Op>>;
    using ragged_inputs<Op>::run;

    segment_results<Op> results;

    __device__ __forceinline__ void store(const fold<Op> &clauses, i64 cut,
                                          const state &total) const {
        const i64 length = this->cuts[cut] - this->cuts[cut - 1];
        require_order(clauses, 0, length);
        with_count(clauses, length > 0 ? length : 0).store(total, results[cut - 1]);
    }

    // `head` is the first lane's, for the share's first cut.
    __device__ __forceinline__ void store_window(const fold<Op> &clauses, windows &current,
                                                 i64 first_of_share, state &head) const {
        // A lane's states lie a warp apart, and so no two lanes write to one bank.
        __shared__ state all_ended[warps][run][warp_size];
        auto &ended = all_ended[warp_id()];
        current.scan([&](int k, const state &total, const state &, const state &) {
            ended[k][lane_id()] = total;
        });
        __syncwarp();
        OPGEN_NO_UNROLL
        for (i64 cut = current.first_cut + lane_id(); cut < current.next_cut; cut += warp_size) {
            const i64 end = this->cuts[cut];
            const u32 place = current.place_of(end);
            const state total = ended[place % run][place / run];
            if (cut == first_of_share)
                head = total;
            else
                store(clauses, cut, end > this->cuts[cut - 1] ? total : clauses.identity());
        }
    }
};

template <class Op>
struct reduce_ragged : ragged_kernel<OPGEN_REDUCE_RAGGED, Op, ragged_reduction<Op>> {
    using base = ragged_kernel<OPGEN_REDUCE_RAGGED, Op, ragged_reduction<Op>>;
    using base::length, base::scratch, base::work;

    __device__ __forceinline__ void run() const {
        await_stream();
        const fold<Op> clauses(work.constants);
        const u32 block = gridDim.x > 1 ? take_ticket(scratch.counters) : 0;
        const merge_share portion = merge_share::of(work.cuts, block, length);
        auto head = clauses.identity();
        typename ragged_reduction<Op>::windows next(work, clauses, portion, head);
        OPGEN_NO_UNROLL
        for (; next.is_open(); next.advance()) {
            next.read();
            if (next.has_cuts()) {
                work.store_window(clauses, next, portion.from.cuts, head);
                continue;
            }
            next.take_all();
            if constexpr (!Op::opgen_ordered)
                next.take_following();
        }
        const auto before = state_before_share(clauses, portion, next.carried, block, scratch);
        if (lane_id() == 0 && portion.has_cuts() && portion.from.cuts > 0)
            work.store(clauses, portion.from.cuts, clauses.combine(before, head));
    }
};

} // namespace opgen::gpu
