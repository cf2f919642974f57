// SCAN of whole contiguous arrays. A tile waits in shared memory while its prefix arrives: speed
// follows the bytes that can wait at once, and registers would hold only half as many.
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

    template <int Width, class Member>
    __device__ __forceinline__ auto load(const Member &at) const {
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

template <class Member, int Width, int Count, bool = is_array<Member>> struct waiting_packs {
    template <class Site> __device__ __forceinline__ void fill(int, const Site &, const Member &) {}
};

template <class Member, int Width, int Count> struct waiting_packs<Member, Width, Count, true> {
    pack<typename traits<Member>::stored, Width> packs[Count];

    __device__ __forceinline__ void fill(int slot, const whole_site &, const Member &from) {
        start_copy(packs + slot, from.data);
    }
    __device__ __forceinline__ void fill(int slot, const edge_site &site, const Member &from) {
        packs[slot] = site.load<Width>(from);
    }
};

template <class Inputs, int Width, int Count> struct waiting_tile;

template <class... Member, int Width, int Count>
struct waiting_tile<group<Member...>, Width, Count> : waiting_packs<Member, Width, Count>... {
    // `first` is the tile's first element.
    template <class Site, class Group>
    __device__ __forceinline__ void fill([[maybe_unused]] int index,
                                         [[maybe_unused]] const Site &site,
                                         [[maybe_unused]] const Group &first) {
        (waiting_packs<Member, Width, Count>::fill(index, site,
                                                   moved(member<Member>(first), index * Width)),
         ...);
    }

    template <class Group>
    __device__ __forceinline__ held<group<Member...>, Width> get(int index,
                                                                 const Group &first) const {
        held<group<Member...>, Width> packs;
        packs.load(site{{}, *this, index}, moved(first, index * Width));
        return packs;
    }

  private:
    struct site : whole_site {
        const waiting_tile &tile;
        int slot;

        template <int, class Which> __device__ __forceinline__ auto load(const Which &) const {
            return member<waiting_packs<Which, Width, Count>>(tile).packs[slot];
        }
    };
};

template <class Op> struct dense_scan {
    using state = typename Op::opgen_state;
    using inputs = typename Op::opgen_inputs;
    using arrays = typename fold<Op>::arrays;

    static constexpr int width = traits<arrays>::width;
    static constexpr int pack_bytes = largest_of({traits<inputs>::bytes_read * width, 1});
    // Packs for each thread. An odd number lets lanes read runs of them from different banks, and
    // six tiles of nine 16-byte packs fill an H200's shared memory.
    static constexpr int depth = smaller((160 / pack_bytes - 1) | 1, 9);
    static constexpr bool fits = depth > 0;
    static constexpr int tile = OPGEN_THREADS * depth * width;
    static constexpr int resident_blocks =
        sizeof(state) <= 8 && width <= 4 && OPGEN_ARCH >= 800 ? (pack_bytes > 16 ? 5 : 6) : 1;

    arrays origin;
    typename Op::opgen_constants constants;
    i64 n;

    // Asks for a tile that some block is about to take, so that memory stays busy while this one
    // waits for its ticket. That gains 11% on an H200; from 256 tiles ahead, L2 loses the data.
    __device__ __forceinline__ void prefetch_ahead() const {
        constexpr int ahead = 64;
        const i64 first = (i64(blockIdx.x) + ahead) * tile;
        if (threadIdx.x == warp_size && first + tile <= n)
            prefetch_tile(part_of<inputs>::in(moved(origin, first)));
    }

  private:
    template <class... Member>
    static __device__ __forceinline__ void
    prefetch_tile([[maybe_unused]] const group<Member...> &at) {
        (prefetch_array(member<Member>(at)), ...);
    }

    template <class Member>
    static __device__ __forceinline__ void prefetch_array([[maybe_unused]] const Member &at) {
#if OPGEN_ARCH >= 900
        if constexpr (is_array<Member>)
            if (uintptr_t(at.data) % 16 == 0)
                asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(at.data),
                             "n"(tile * traits<Member>::size));
#endif
    }
};

// Given each warp's total, returns the state before this warp's first element.
template <class Fold, class State>
__device__ __forceinline__ State state_before_warp(const Fold &clauses, const State &warp_total,
                                                   u32 tile, const opgen_scratch &scratch) {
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

// Each warp has `depth` rows of 32 packs.
template <class Op> struct dense_tile {
    using work = dense_scan<Op>;
    using state = typename work::state;
    static constexpr int width = work::width, depth = work::depth;

    const fold<Op> &clauses;
    waiting_tile<typename work::inputs, width, OPGEN_THREADS * depth> &waiting;
    typename work::arrays first;
    int size;
    bool is_whole;

    __device__ __forceinline__ void load() const {
        if (is_whole) {
            OPGEN_UNROLL
            for (int row = 0; row < depth; row++)
                waiting.fill(index_in(row), whole_site(), first);
            await_copies();
        } else {
            OPGEN_NO_UNROLL
            for (int row = 0; row < depth; row++)
                waiting.fill(index_in(row), edge(row), first);
        }
        __syncwarp();
    }

    // Later tiles are waiting for this, so each lane takes a run of packs, which needs no shuffle.
    __device__ __forceinline__ state total_of_run() const {
        const int start = int(threadIdx.x) * depth;
        state total = clauses.identity();
#pragma unroll(width > 4 ? 1 : 3)
        for (int index = start; index < start + depth; index++)
            total = clauses.combine(total, clauses.total(waiting.get(index, first)));
        return total;
    }

    // Returns the state after the row.
    __device__ __forceinline__ state store_row(int row, const state &before_row) const {
        const auto packs = waiting.get(index_in(row), first);
        const state upto = warp_scan(clauses, clauses.total(packs)), earlier = from_below(upto, 1);
        state acc = lane_id() ? clauses.combine(before_row, earlier) : before_row;
        held<typename Op::opgen_outputs, width> results;
        OPGEN_UNROLL
        for (int lane = 0; lane < width; lane++) {
            const state next = clauses.combine(acc, clauses.load(packs, lane));
            clauses.finish(Op::opgen_exclusive ? acc : next, packs, results, lane);
            acc = next;
        }
        if (is_whole)
            results.store(whole_site(), moved(first, index_in(row) * width));
        else
            results.store(edge(row), moved(first, index_in(row) * width));
        return clauses.combine(before_row, from_lane(upto, warp_size - 1));
    }

  private:
    static __device__ __forceinline__ int index_in(int row) {
        return (warp_id() * depth + row) * warp_size + lane_id();
    }
    __device__ __forceinline__ edge_site edge(int row) const {
        return {{}, size - 1 - index_in(row) * width};
    }
};

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS, dense_scan<Op>::resident_blocks)
    scan_dense(const dense_scan<Op> work, const opgen_scratch scratch) {
    using shape = dense_scan<Op>;
    using state = typename shape::state;
    __shared__ waiting_tile<typename shape::inputs, shape::width, OPGEN_THREADS * shape::depth>
        waiting;
    await_stream();
    work.prefetch_ahead();
    const fold<Op> clauses(work.constants);
    const u32 number = gridDim.x > 1 ? take_ticket(scratch.counters) : 0;
    const i64 start = i64(number) * shape::tile;
    const int size = int(smaller(work.n - start, shape::tile));
    const dense_tile<Op> tile = {clauses, waiting, moved(work.origin, start), size,
                                 size == shape::tile && is_aligned<shape::width>(work.origin)};
    tile.load();

    const state of_warp = from_lane(warp_scan(clauses, tile.total_of_run()), warp_size - 1);
    state before = state_before_warp(clauses, of_warp, number, scratch);
#pragma unroll(shape::width > 4 ? 1 : 3)
    for (int row = 0; row < shape::depth; row++)
        before = tile.store_row(row, before);
}

template <class Op> opgen_status launch_dense_scan(const opgen_plan *plan) {
    using work = dense_scan<Op>;
    opgen_scratch scratch = {};
    grid shape = {divide_up(plan->n, work::tile)};
    shape.scratch = shape.blocks > 1 ? &scratch : nullptr;
    shape.board_words = tree<typename work::state>::words_below(u32(shape.blocks));
    const work all = {work::arrays::bind(*plan), Op::opgen_constants::bind(*plan), plan->n};
    return launch<scan_dense<Op>>(*plan, shape, all, scratch);
}

} // namespace opgen::gpu
