// SCATTER on the GPU. An update stops at the nearest place that can hold it: a register if its
// index is the warp's most frequent, else the block's own bins if the target is small, else there.
#pragma once

#include "rows.cuh"
#include "team.cuh"

#include <opgen/kernel/scatter.hpp>

namespace opgen::gpu {

// A block's copy of the target, in shared memory.
template <class Op> struct shared_bins {
    using state = typename Op::opgen_state;
    using builtin = typename Op::opgen_builtin;
    // Any other combine has no identity to start from, so each bin needs a mark.
    static constexpr bool has_identity = !std::is_same_v<builtin, opgen::builtin::none>;
    static constexpr size_t bin_bytes = sizeof(state) + (has_identity ? 0 : sizeof(u32));
    enum mark : u32 { empty, claimed, filled };

    const scatterer<Op> &to;
    bits_t<state> *bins;
    u32 *marks;

    static OPGEN_INLINE int bytes_before_marks(i64 size) { return int(size * sizeof(state) + 7) / 8 * 8; }
    static int bytes(i64 size) { return bytes_before_marks(size) + int(size * (bin_bytes - sizeof(state))); }

    __device__ __forceinline__ explicit shared_bins(const scatterer<Op> &to) : to(to) {
        extern __shared__ uint4 room[];
        bins = reinterpret_cast<bits_t<state> *>(room);
        marks = reinterpret_cast<u32 *>(room) + bytes_before_marks(to.target.size) / 4;
    }

    __device__ __forceinline__ void clear() const {
        for (int bin = int(threadIdx.x); bin < to.target.size; bin += OPGEN_THREADS) {
            if constexpr (has_identity)
                bins[bin] = encode<state>(builtin::template identity<state>());
            else
                bins[bin] = marks[bin] = empty;
        }
        __syncthreads();
    }

    __device__ __forceinline__ void update(int bin, state value) const {
        if constexpr (!has_identity)
            update_marked(bin, value);
        else if constexpr (std::is_same_v<builtin, opgen::builtin::add> && std::is_integral_v<state> && sizeof(state) == 8)
            add_by_halves(reinterpret_cast<u32 *>(bins + bin), u64(value));
        else
            to.template update_at<state>(bins + bin, value);
    }

    __device__ __forceinline__ void flush() const {
        __syncthreads();
        for (int bin = int(threadIdx.x); bin < to.target.size; bin += OPGEN_THREADS)
            if (is_used(bin))
                to.update(bin, decode<state>(bins[bin]));
    }

  private:
    __device__ __forceinline__ bool is_used(int bin) const {
        if constexpr (has_identity)
            return bins[bin] != encode<state>(builtin::template identity<state>());
        else
            return marks[bin] == filled;
    }

    // Shared memory adds 32 bits in one instruction, and 64 only by a loop of swaps.
    static __device__ __forceinline__ void add_by_halves(u32 *halves, u64 value) {
        const u32 low = u32(value), carry = atomicAdd(halves, low) + low < low;
        if (const u32 high = u32(value >> 32) + carry)
            atomicAdd(halves + 1, high);
    }

    // Whoever finds a bin still being filled goes to the target, rather than wait.
    __device__ __forceinline__ void update_marked(int bin, state value) const {
        const u32 seen = atomicCAS(marks + bin, empty, claimed);
        __threadfence_block();
        if (seen == claimed)
            return to.update(bin, value);
        if (seen == filled)
            return to.template update_at<state>(bins + bin, value);
        compare_and_swap(bins + bin, bits_t<state>(empty), encode<state>(value));
        __threadfence_block();
        atomicExch(marks + bin, filled);
    }
};

template <class Op> struct router {
    using state = typename Op::opgen_state;

    const scatterer<Op> &to;
    const shared_bins<Op> &bins;
    bool has_bins;
    i64 hot_index = -1, last_index = -1;
    bool has_hot = false;
    state hot = {};

    __device__ __forceinline__ void pass_on(i64 index, state value) const {
        if (has_bins)
            bins.update(int(index), value);
        else
            to.update(index, value);
    }

    template <int Width> __device__ __forceinline__ void take(const held<typename Op::opgen_inputs, Width> &from, int lane) {
        const i64 index = last_index = to.index(from, lane);
        if (!to.has(index))
            return;
        const state value = to.load(from, lane);
        if (index != hot_index)
            return pass_on(index, value);
        hot = has_hot ? to.combine(hot, value) : value;
        has_hot = true;
    }

    // For the whole warp. One lane's index becomes the hot one if enough of the others share it.
    __device__ __forceinline__ void elect(i64 own_index, int proposer) {
        const i64 proposed = from_lane(own_index, proposer);
        const int votes = __popc(__ballot_sync(~0U, own_index == proposed));
        if (votes >= 6 && proposed != hot_index && to.has(proposed)) {
            flush();
            hot_index = proposed;
        }
    }

    // For the whole warp.
    __device__ __forceinline__ void flush() {
        OPGEN_NO_UNROLL
        for (int distance = 1; distance < warp_size; distance *= 2) {
            const state other = from_lane(hot, lane_id() ^ distance);
            if (from_lane(has_hot, lane_id() ^ distance)) {
                hot = has_hot ? to.combine(hot, other) : other;
                has_hot = true;
            }
        }
        if (has_hot && lane_id() == 0)
            pass_on(hot_index, hot);
        has_hot = false;
    }
};

template <class Op> struct scatter_work {
    using inputs = typename Op::opgen_inputs;
    static constexpr int width = smaller(traits<inputs>::width, 8);
    static constexpr int depth = width > 4 ? 2 : 4;

    inputs origin;
    typename Op::opgen_outputs target;
    typename Op::opgen_constants constants;
    rows<inputs, width> all;
    bool has_bins;
};

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS) scatter_rows(const __grid_constant__ scatter_work<Op> work) {
    constexpr int width = scatter_work<Op>::width, depth = scatter_work<Op>::depth, tile = depth * OPGEN_THREADS;
    await_stream();
    const scatterer<Op> to(work.constants, work.target);
    const shared_bins<Op> bins(to);
    if (work.has_bins)
        bins.clear();

    router<Op> route = {to, bins, work.has_bins};
    int round = 0;
    OPGEN_NO_UNROLL
    for (i64 start = i64(blockIdx.x) * tile; start < work.all.packs; start += i64(gridDim.x) * tile) {
        const i64 first = start + threadIdx.x, end = smaller(start + tile, work.all.packs);
        held<typename Op::opgen_inputs, width> packs[depth];
        const bool is_whole = work.all.load_all(packs, work.all.stride(), work.origin, first, OPGEN_THREADS, end);
        route.elect(is_whole ? to.index(packs[0], 0) : route.last_index, round++ % warp_size);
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
    if (work.has_bins)
        bins.flush();
}

template <class Op> opgen_status scatter(const opgen_plan *plan) {
    using type = scatter_work<Op>;
    opgen_layout room;
    const opgen_axes &walked = opgen_layout_of(plan, &room)->kept;
    const auto origin = type::inputs::bind(*plan);
    const auto target = Op::opgen_outputs::bind(*plan);
    const opgen_scatter_shape shape = opgen_shape_scatter(plan, OPGEN_THREADS * type::depth * type::width,
                                                          target.whole.size, shared_bins<Op>::bin_bytes);
    const type work = {origin, target, Op::opgen_constants::bind(*plan),
                       {walked, true, !stays_aligned<type::width>(origin, walked, 1)}, shape.has_shared_bins};
    const int shared_bytes = shape.has_shared_bins ? shared_bins<Op>::bytes(target.whole.size) : 0;
    return launch<scatter_rows<Op>>(*plan, {shape.blocks, OPGEN_THREADS, shared_bytes}, work);
}

} // namespace opgen::gpu
