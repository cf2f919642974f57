// An update stops at the nearest place that can hold it: a register if its index is the warp's most
// frequent, else the block's own bins if the target is small, else the target.
#pragma once

#include "bins.cuh"

namespace opgen::gpu {

template <class Op> struct router {
    using state = typename Op::opgen_state;

    // Copies, since references among the members of one object keep it out of registers, and with
    // three targets send nvcc 13.0 into an endless loop.
    const scatterer<Op> to;
    const shared_bins<Op> bins;
    i64 hot_index = -1, last_index = -1;
    maybe<state> hot = {};

    // For the whole block, as `finish` is.
    __device__ __forceinline__ router(const scatterer<Op> &to, int copies, int start = 0)
        : to(to), bins(to, copies, start) {
        if (copies)
            bins.clear();
    }

    __device__ __forceinline__ void finish() {
        flush();
        if (bins.copies)
            bins.flush();
    }

    __device__ __forceinline__ void pass_on(i64 index, state value) const {
        if (bins.copies)
            bins.update(int(index), value);
        else
            to.update(index, value);
    }

    template <int Width>
    __device__ __forceinline__ void take(const fragment<typename Op::opgen_inputs, Width> &from,
                                         int lane) {
        const i64 index = last_index = to.index(from, lane);
        if (to.has(index))
            take_at(index, to.load(from, lane));
    }

    __device__ __forceinline__ void take_at(i64 index, state value) {
        last_index = index;
        if (index != hot_index)
            return pass_on(index, value);
        hot.add(to, value);
    }

    // With bins, and nothing that would crowd them, an update has nothing to decide.
    __device__ __forceinline__ bool goes_straight_to_bins() const {
        return bins.copies >= (hot_index < 0 ? 1 : tuning::copies_for_a_hot_index);
    }

    template <int Width>
    __device__ __forceinline__ void
    take_to_bins(const fragment<typename Op::opgen_inputs, Width> &from, int lane) const {
        if (const i64 index = to.index(from, lane); to.has(index))
            bins.update(int(index), to.load(from, lane));
    }

    // For the whole warp. An index that neighbouring lanes share is likely to be a frequent one.
    __device__ __forceinline__ void elect(i64 own_index) {
        const u32 twins = __ballot_sync(
            ~0U, u32(own_index) == from_lane(u32(own_index), lane_id() + 1) && to.has(own_index));
        if (__popc(twins) < tuning::twins_of_a_hot_index ||
            __popc(__ballot_sync(~0U, own_index == hot_index)) >= __popc(twins) / 2)
            return;
        flush();
        hot_index = from_lane(own_index, __ffs(twins) - 1);
    }

    // For the whole warp.
    __device__ __forceinline__ void flush() {
        OPGEN_NO_UNROLL
        for (int distance = 1; distance < warp_size; distance *= 2) {
            const state other = from_lane(hot.value, lane_id() ^ distance);
            if (from_lane(hot.is_set, lane_id() ^ distance))
                hot.add(to, other);
        }
        if (hot.is_set && lane_id() == 0)
            pass_on(hot_index, hot.value);
        hot.is_set = false;
    }
};

} // namespace opgen::gpu
