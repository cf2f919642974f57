// A warp's share of ragged work, and how it learns what the segment in which it starts holds so
// far.
#pragma once

#include <opgen/gpu/grid/entry.cuh>
#include <opgen/gpu/grid/tree.cuh>
#include <opgen/kernel/segments.hpp>

namespace opgen::gpu {

struct merge_share {
    waypoint from, to;

    // Each half of the warp searches for one end.
    template <class Cuts>
    static __device__ __forceinline__ merge_share of(const Cuts &cuts, u32 block, i64 length) {
        constexpr int half = warp_size / 2;
        const int side = lane_id() / half, place = lane_id() % half;
        const i64 distance =
            smaller((i64(block) * warps + warp_id() + side) * length, cuts.length_of_path());
        i64 passed = 0, open = cuts.count();
        OPGEN_NO_UNROLL
        while (__any_sync(~0U, open > 0)) {
            const i64 step = open / half + 1, ahead = (place + 1) * step - 1;
            const bool is_passed = ahead < open && cuts.comes_before(passed + ahead, distance);
            const int steps = __ffs(~(__ballot_sync(~0U, is_passed) >> side * half & 0xFFFF)) - 1;
            passed += steps * step;
            open = smaller(open - steps * step, step - 1);
        }
        const waypoint own = cuts.after(passed, distance);
        merge_share found = {from_lane(own, 0), from_lane(own, half)};
        found.from.elements = smaller(found.from.elements, found.to.elements);
        return found;
    }

    __device__ __forceinline__ bool has_cuts() const { return from.cuts < to.cuts; }
};

// What some shares leave for the next: the state since their last cut.
template <class State> struct leftover {
    State state;
    bool has_cuts;
};

template <class Op> struct leftovers {
    using state = leftover<typename Op::opgen_state>;
    const fold<Op> &clauses;

    __device__ __forceinline__ state identity() const { return {clauses.identity(), false}; }
    __device__ __forceinline__ state combine(const state &a, const state &b) const {
        return b.has_cuts ? b : state{clauses.combine(a.state, b.state), a.has_cuts};
    }
};

// The whole block must call this.
template <class Op, class State>
__device__ __forceinline__ State state_before_share(const fold<Op> &clauses,
                                                    const merge_share &portion, const State &left,
                                                    u32 block, const opgen_scratch &scratch) {
    const leftover<State> shared = {left, portion.has_cuts()};
    return state_before_warp(leftovers<Op>{clauses}, shared, block, scratch).state;
}

// The parameter of a ragged kernel.
template <opgen_kernel_id Id, class Op, class Work> struct ragged_kernel : kernel_base<Id> {
    static constexpr int min_blocks = Work::tuned::blocks;
    static constexpr int width = Work::width, tile = Work::tuned::window;
    static constexpr int state_bytes = sizeof(words<leftover<typename Op::opgen_state>>);

    Work work;
    i64 length; // of a share
    opgen_scratch scratch;
};

} // namespace opgen::gpu
