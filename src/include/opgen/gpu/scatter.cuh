// SCATTER on the GPU. An update stops at the nearest place that can hold it: a register if its
// index is the warp's most frequent, else the block's own bins if the target is small, else there.
#pragma once

#include "bins.cuh"
#include "rows.cuh"

namespace opgen::gpu {

template <class Op> struct router {
    using state = typename Op::opgen_state;

    const scatterer<Op> &to;
    const shared_bins<Op> &bins;
    i64 hot_index = -1, last_index = -1;
    maybe<state> hot = {};

    __device__ __forceinline__ void pass_on(i64 index, state value) const {
        if (bins.copies)
            bins.update(int(index), value);
        else
            to.update(index, value);
    }

    template <int Width>
    __device__ __forceinline__ void take(const held<typename Op::opgen_inputs, Width> &from,
                                         int lane) {
        const i64 index = last_index = to.index(from, lane);
        if (!to.has(index))
            return;
        const state value = to.load(from, lane);
        if (index != hot_index)
            return pass_on(index, value);
        hot.add(to, value);
    }

    // With bins, and nothing that would crowd them, an update has nothing to decide.
    __device__ __forceinline__ bool goes_straight_to_bins() const {
        return bins.copies >= (hot_index < 0 ? 1 : 16);
    }

    template <int Width>
    __device__ __forceinline__ void take_to_bins(const held<typename Op::opgen_inputs, Width> &from,
                                                 int lane) const {
        if (const i64 index = to.index(from, lane); to.has(index))
            bins.update(int(index), to.load(from, lane));
    }

    // For the whole warp. An index that neighbouring lanes share is likely to be a frequent one.
    __device__ __forceinline__ void elect(i64 own_index) {
        const u32 twins = __ballot_sync(
            ~0U, u32(own_index) == from_lane(u32(own_index), lane_id() + 1) && to.has(own_index));
        if (__popc(twins) < 3 ||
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

template <class Op> struct scatter_work {
    using inputs = typename Op::opgen_inputs;
    static constexpr int width = smaller(traits<inputs>::width, 8);
    static constexpr int depth =
        power_of_two(64 / largest_of({traits<inputs>::bytes_read * width, 16}), width > 4 ? 2 : 4);

    inputs origin;
    typename Op::opgen_outputs target;
    typename Op::opgen_constants constants;
    rows<inputs, width> all;
    int copies; // of the bins
};

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS, OPGEN_RESIDENT_BLOCKS)
    scatter_rows(const __grid_constant__ scatter_work<Op> work) {
    constexpr int width = scatter_work<Op>::width, depth = scatter_work<Op>::depth,
                  tile = depth * OPGEN_THREADS;
    await_stream();
    const scatterer<Op> to(work.constants, work.target);
    const shared_bins<Op> bins(to, work.copies);
    if (work.copies)
        bins.clear();

    router<Op> route = {to, bins};
    OPGEN_NO_UNROLL
    for (i64 start = i64(blockIdx.x) * tile; start < work.all.packs;
         start += i64(gridDim.x) * tile) {
        const i64 first = start + threadIdx.x, end = smaller(start + tile, work.all.packs);
        held<typename Op::opgen_inputs, width> packs[depth];
        const bool is_whole =
            work.all.load_all(packs, work.all.stride(), work.origin, first, OPGEN_THREADS, end);
        route.elect(is_whole ? to.index(packs[0], 0) : route.last_index);
        if (is_whole && route.goes_straight_to_bins()) {
            OPGEN_UNROLL
            for (int at = 0; at < depth * width; at++)
                route.take_to_bins(packs[at / width], at % width);
            continue;
        }
        if (is_whole) {
            OPGEN_UNROLL
            for (int at = 0; at < depth * width; at++)
                route.take(packs[at / width], at % width);
            continue;
        }
        OPGEN_NO_UNROLL
        for (i64 index = first; index < end; index += OPGEN_THREADS) {
            const auto where = work.all.find(work.origin, index);
            packs[0].load(work.all.site(where), where.at);
            OPGEN_UNROLL
            for (int lane = 0; lane < width; lane++)
                if (where.lanes >> lane & 1)
                    route.take(packs[0], lane);
        }
    }
    route.flush();
    if (work.copies)
        bins.flush();
}

template <class Op> opgen_status scatter(const opgen_plan *plan) {
    using type = scatter_work<Op>;
    opgen_layout room;
    const opgen_axes &walked = opgen_layout_of(plan, &room)->kept;
    const auto origin = type::inputs::bind(*plan);
    const auto target = Op::opgen_outputs::bind(*plan);
    const opgen_scatter_shape shape =
        opgen_shape_scatter(plan, OPGEN_THREADS * type::depth * type::width, target.whole.size,
                            shared_bins<Op>::copy_bytes, shared_bins<Op>::common_bytes);
    const type work = {origin,
                       target,
                       Op::opgen_constants::bind(*plan),
                       {walked, true, !stays_aligned<type::width>(origin, walked, 1)},
                       shape.copies};
    return launch<scatter_rows<Op>>(*plan, {shape.blocks, OPGEN_THREADS, shape.shared_bytes}, work);
}

} // namespace opgen::gpu
