// SCAN of whole contiguous arrays. A tile waits in shared memory while its prefix arrives: speed
// follows the bytes that can wait at once, and registers would hold only half as many.
#pragma once

#include <opgen/gpu/block/fast_path.cuh>
#include <opgen/gpu/grid/pipeline.cuh>
#include <opgen/gpu/grid/tree.cuh>
#include <opgen/gpu/memory/waiting.cuh>
#include <opgen/kernel/product.hpp>

namespace opgen::gpu {

template <class Op> struct dense_tile;

template <class Op> struct dense_scan {
    using tile_type = dense_tile<Op>;
    using state = typename Op::opgen_state;
    using inputs = typename Op::opgen_inputs;
    using arrays = typename fold<Op>::arrays;

    static constexpr int width = traits<arrays>::width;
    using tuned = tuning::dense_scan<width, width * traits<inputs>::bytes_read, sizeof(state)>;
    static constexpr int depth = tuned::depth;
    static constexpr bool fits = depth > 0 && !traits<arrays>::has_compounds;
    // A streaming block has too few warps to hide the arithmetic of a scaled product.
    static constexpr bool streams = fits && tuned::streams && std::is_same_v<total_t<state>, state>;
    static constexpr int tile = OPGEN_THREADS * depth * width;

    using waiting = waiting_tile<inputs, width, OPGEN_THREADS * depth>;

    arrays origin;
    typename Op::opgen_constants constants;
    i64 n;

    // Totals take in the lanes beyond the end too, so only the pass that stores is checked.
    __device__ __forceinline__ fold<Op> clauses() const {
        return fold<Op>(constants).checked_if(false);
    }

    // Asks for a tile that some block is about to take, so that memory stays busy while this one
    // waits for its ticket.
    __device__ __forceinline__ void prefetch_ahead() const {
        const i64 first = (i64(blockIdx.x) + tuned::tiles_ahead) * tile;
        if (threadIdx.x == warp_size && first + tile <= n)
            prefetch_runs<tile>(part_of<inputs>::in(moved(origin, first)));
    }
};

// For OPGEN_THREADS neighbouring threads. Each warp has `depth` rows of 32 packs.
template <class Op> struct dense_tile {
    using work = dense_scan<Op>;
    using state = typename work::state;
    static constexpr int width = work::width, depth = work::depth;

    const fold<Op> &clauses;
    typename work::waiting &waiting;
    typename work::arrays first;
    int size;
    bool is_whole;

    __device__ __forceinline__ dense_tile(const fold<Op> &clauses, typename work::waiting &waiting,
                                          const work &all, u32 number)
        : clauses(clauses), waiting(waiting), first(moved(all.origin, i64(number) * work::tile)),
          size(int(smaller(all.n - i64(number) * work::tile, work::tile))),
          is_whole(size == work::tile && is_aligned<width>(all.origin)) {}

    __device__ __forceinline__ void load() const {
        if (is_whole) {
            OPGEN_UNROLL
            for (int row = 0; row < depth; row++)
                waiting.fill(index_in(row), whole_policy(), first);
            await_copies();
        } else {
            OPGEN_NO_UNROLL
            for (int row = 0; row < depth; row++)
                waiting.fill(index_in(row), edge(row), first);
        }
        __syncwarp();
    }

    __device__ __forceinline__ state total_of_warp() const {
        return by_fast_path(clauses, [&](const auto &own) { return total_with(own); });
    }

    __device__ __forceinline__ void store(const state &before_warp) const {
        by_fast_path(clauses, [&](const auto &own) {
            return is_whole ? store_rows<true>(own, before_warp)
                            : store_rows<false>(own, before_warp);
        });
    }

  private:
    // Later tiles are waiting for this, so each lane takes a run of packs, which needs no shuffle.
    template <class Clauses>
    __device__ __forceinline__ state total_with(const Clauses &clauses) const {
        const int start = int(threadIdx.x % OPGEN_THREADS) * depth;
        state total = clauses.identity();
#pragma unroll(work::tuned::unrolled)
        for (int index = start; index < start + depth; index++)
            total = clauses.combine(total, clauses.total(waiting.get(index, first)));
        return warp_reduce(clauses, total);
    }

    // With no branch between them, the shuffles of several rows overlap.
    template <bool IsWhole, class Clauses>
    __device__ __forceinline__ state store_rows(const Clauses &clauses, state before) const {
#pragma unroll(work::tuned::unrolled)
        for (int row = 0; row < depth; row++)
            before = store_row<IsWhole>(clauses, row, before);
        return before;
    }

    // Returns the state after the row, or one that shows that the work must be done again.
    template <bool IsWhole, class Clauses>
    __device__ __forceinline__ state store_row(const Clauses &clauses, int row,
                                               const state &before_row) const {
        const auto packs = waiting.get(index_in(row), first);
        const state upto = warp_scan(clauses, clauses.total(packs)), earlier = from_below(upto, 1);
        state acc = lane_id() ? clauses.combine(before_row, earlier) : before_row;
        fragment<typename Op::opgen_outputs, width> results;
        OPGEN_UNROLL
        for (int lane = 0; lane < width; lane++) {
            const Clauses checked = clauses.checked_if(IsWhole || edge(row).has(lane));
            const state next = checked.combine(acc, checked.load(packs, lane));
            checked.finish(Op::opgen_exclusive ? acc : next, packs, results, lane);
            acc = next;
        }
        if constexpr (IsWhole)
            results.store(whole_policy(), moved(first, index_in(row) * width));
        else
            results.store(edge(row), moved(first, index_in(row) * width));
        const state after = clauses.combine(before_row, from_lane(upto, warp_size - 1));
        return !std::is_same_v<Clauses, fold<Op>> && must_repeat<Op>(acc) ? acc : after;
    }

    static __device__ __forceinline__ int index_in(int row) {
        return (warp_id() % warps * depth + row) * warp_size + lane_id();
    }
    __device__ __forceinline__ edge_policy edge(int row) const {
        return {{}, size - 1 - index_in(row) * width};
    }
};

template <class Op> struct scan_dense : kernel_base<OPGEN_SCAN_DENSE> {
    static constexpr int min_blocks = dense_scan<Op>::tuned::resident_blocks;
    static constexpr int width = dense_scan<Op>::width, tile = dense_scan<Op>::tile;
    static constexpr int state_bytes = sizeof(words<typename Op::opgen_state>);

    dense_scan<Op> work;
    opgen_scratch scratch;

    __device__ __forceinline__ void run() const {
        __shared__ typename dense_scan<Op>::waiting waiting;
        await_stream();
        work.prefetch_ahead();
        const fold<Op> clauses = work.clauses();
        const u32 number = gridDim.x > 1 ? take_ticket(scratch.counters) : 0;
        const dense_tile<Op> loaded(clauses, waiting, work, number);
        loaded.load();
        loaded.store(state_before_warp(clauses, loaded.total_of_warp(), number, scratch));
    }
};

template <class Op> struct scan_streamed : streamed<OPGEN_SCAN_STREAMED, dense_scan<Op>> {};

} // namespace opgen::gpu
