// SCAN of whole contiguous arrays. Each warp holds a stretch of the tile in registers, as rows of
// 32 packs, while the tile's prefix arrives.
#pragma once

#include "rows.cuh"
#include "tree.cuh"

#include <opgen/kernel/fold.hpp>

namespace opgen::gpu {

// A pack of a tile that is unaligned or incomplete. Lanes past the end repeat the last element,
// which changes no result that is stored, and shows the user's code no made-up value.
struct edge_site : whole_site {
    int last; // the lane of the last element, which may be negative

    __device__ __forceinline__ bool has(int lane) const { return lane <= last; }

    template <int Width, class Member> __device__ __forceinline__ auto load(const Member &at) const {
        pack<typename traits<Member>::stored, Width> packed = {};
        OPGEN_UNROLL
        for (int lane = 0; lane < Width; lane++)
            packed.add(lane, at.data[smaller(lane, last)]);
        return packed;
    }

    template <class Member, class S, int Width>
    __device__ __forceinline__ void store(const Member &at, const pack<S, Width> &packed) const {
        OPGEN_UNROLL
        for (int lane = 0; lane < Width; lane++)
            if (has(lane))
                at.data[lane] = packed.code(lane);
    }
};

template <class Op> struct dense_scan {
    using state = typename Op::opgen_state;
    using inputs = typename Op::opgen_inputs;
    using arrays = typename fold<Op>::arrays;

    static constexpr int width = traits<arrays>::width;
    // Up to 128 bytes of input and 128 of states for each thread, with at most 32 elements unrolled.
    static constexpr int depth = power_of_two(
        smaller<size_t>(smaller(32, 128 / largest_of({traits<inputs>::bytes_read, 1})) / width, 128 / sizeof(state)), 8);
    static constexpr int row = warp_size * width, tile = warps * depth * row;

    arrays origin;
    typename Op::opgen_constants constants;
    i64 n;
    u32 ahead; // tiles

    // Blocks spend much of their time waiting for each other, with no loads in flight. Asking early
    // for a later block's tile keeps memory busy meanwhile, and evens out that block's latency.
    __device__ __forceinline__ void prefetch_ahead() const {
        const i64 first = (i64(blockIdx.x) + ahead) * tile;
        if (first + tile <= n && ahead != ~0U)
            prefetch_tile(part_of<inputs>::in(moved(origin, first)));
    }

  private:
    template <class... Member> static __device__ __forceinline__ void prefetch_tile([[maybe_unused]] const group<Member...> &at) {
        (prefetch_array(member<Member>(at)), ...);
    }

    template <class Member> static __device__ __forceinline__ void prefetch_array([[maybe_unused]] const Member &at) {
#if OPGEN_ARCH >= 900
        if constexpr (is_array<Member>)
            if (threadIdx.x == 0 && uintptr_t(at.data) % 16 == 0)
                asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(at.data), "n"(tile * traits<Member>::size));
#endif
    }
};

// Given each warp's total, returns the state before this warp's first element.
template <class Fold, class State>
__device__ __forceinline__ State state_before_warp(const Fold &clauses, const State &warp_total, u32 tile, const opgen_scratch &scratch) {
    static_assert(tree<State>::levels < warps);
    __shared__ State totals[warps], prefixes[tree<State>::levels];
    if (lane_id() == 0)
        totals[warp_id()] = warp_total;
    __syncthreads();
    const State upto = warp_scan(clauses, totals[lane_id() % warps], warps);
    const State earlier_warps = from_lane(upto, warp_id() ? warp_id() - 1 : 0);

    // One warp posts the tile's total while each of the others reads a level.
    const tree<State> all = {scratch.board, scratch.epoch, gridDim.x};
    if (warp_id() < tree<State>::levels) {
        const State part = all.prefix_at(clauses, warp_id(), tile);
        if (lane_id() == 0)
            prefixes[warp_id()] = part;
    } else if (tile + 1 < gridDim.x) {
        all.publish(clauses, tile, from_lane(upto, warps - 1));
    }
    __syncthreads();
    State before = warp_id() ? earlier_warps : clauses.identity();
    OPGEN_NO_UNROLL
    for (int level = 0; tile > 0; level++, tile >>= tree<State>::radix_bits)
        before = clauses.combine(prefixes[level], before);
    return before;
}

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS) scan_dense(const dense_scan<Op> work, const opgen_scratch scratch) {
    using shape = dense_scan<Op>;
    using state = typename shape::state;
    constexpr int width = shape::width, depth = shape::depth, row = shape::row;
    await_stream();
    work.prefetch_ahead();
    const fold<Op> clauses(work.constants);
    const u32 tile = gridDim.x > 1 ? take_ticket(scratch.counters) : 0;
    const int size = int(smaller(work.n - i64(tile) * shape::tile, shape::tile));
    const int own = warp_id() * depth * row + lane_id() * width;
    const auto at = moved(work.origin, i64(tile) * shape::tile + own);
    const bool is_whole = size == shape::tile && is_aligned<width>(work.origin);
    const auto edge = [&](int d) { return edge_site{{}, size - 1 - own - d * row}; };

    held<typename shape::inputs, width> packs[depth];
    if (is_whole) {
        OPGEN_UNROLL
        for (int d = 0; d < depth; d++)
            packs[d].load(whole_site(), moved(at, d * row));
    } else {
        OPGEN_UNROLL
        for (int d = 0; d < depth; d++)
            packs[d].load(edge(d), moved(at, d * row));
    }

    state before_pack[depth], total = clauses.identity();
    OPGEN_UNROLL
    for (int d = 0; d < depth; d++) {
        const state upto = warp_scan(clauses, clauses.total(packs[d])), earlier = from_below(upto, 1);
        before_pack[d] = lane_id() ? clauses.combine(total, earlier) : total;
        total = clauses.combine(total, from_lane(upto, warp_size - 1));
    }
    const state before_warp = state_before_warp(clauses, total, tile, scratch);

    OPGEN_UNROLL
    for (int d = 0; d < depth; d++) {
        held<typename Op::opgen_outputs, width> results;
        state acc = clauses.combine(before_warp, before_pack[d]);
        OPGEN_UNROLL
        for (int lane = 0; lane < width; lane++) {
            const state next = clauses.combine(acc, clauses.load(packs[d], lane));
            clauses.finish(Op::opgen_exclusive ? acc : next, packs[d], results, lane);
            acc = next;
        }
        if (is_whole)
            results.store(whole_site(), moved(at, d * row));
        else
            results.store(edge(d), moved(at, d * row));
    }
}

template <class Op> opgen_status launch_dense_scan(const opgen_plan *plan) {
    using work = dense_scan<Op>;
    opgen_scratch scratch = {};
    grid shape = {divide_up(plan->n, work::tile)};
    shape.scratch = shape.blocks > 1 ? &scratch : nullptr;
    shape.board_words = tree<typename work::state>::words_below(u32(shape.blocks));
    const work all = {work::arrays::bind(*plan), Op::opgen_constants::bind(*plan), plan->n, u32(TUNE("SA", 264))};
    return launch<scan_dense<Op>>(*plan, shape, all, scratch);
}

} // namespace opgen::gpu
