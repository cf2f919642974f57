// SELECT of long contiguous arrays, whose tiles pass through a pipeline in shared memory.
#pragma once

#include "marks.cuh"

#include <opgen/gpu/grid/pipeline.cuh>
#include <opgen/gpu/memory/waiting.cuh>

namespace opgen::gpu {

template <class Op> struct select_tile;

template <class Op> struct streamed_select : selection<Op> {
    using typename selection<Op>::inputs;
    using state = u32;
    using tile_type = select_tile<Op>;

    static constexpr int width = traits<inputs>::width;
    static constexpr int run = tuning::select_run<traits<inputs>::bytes_read>; // of each thread
    static constexpr int tile = OPGEN_THREADS * run;
    static constexpr bool fits =
        traits<inputs>::arrays != 0 && run >= width && !traits<inputs>::has_compounds;

    struct waiting : waiting_tile<inputs, width, tile / width> {
        u32 marks[OPGEN_THREADS];
    };

    __device__ __forceinline__ counting<u32> clauses() const { return {}; }
};

// For OPGEN_THREADS neighbouring threads.
template <class Op> struct select_tile {
    using work = streamed_select<Op>;
    static constexpr int width = work::width, run = work::run, packs = run / width;
    static constexpr int spacing = warp_size / run; // so many lanes' runs make a row

    const work &all;
    typename work::waiting &waiting;
    typename work::inputs first;
    int size;
    bool is_whole, is_last;

    __device__ __forceinline__ select_tile(const counting<u32> & /*clauses*/,
                                           typename work::waiting &waiting, const work &all,
                                           u32 number)
        : all(all), waiting(waiting), first(moved(all.origin, i64(number) * work::tile)),
          size(int(smaller(all.n - i64(number) * work::tile, work::tile))),
          is_whole(size == work::tile), is_last((i64(number) + 1) * work::tile >= all.n) {}

    __device__ __forceinline__ void load() const {
        OPGEN_NO_UNROLL
        for (int index = thread() * packs; index < (thread() + 1) * packs; index++)
            waiting.fill(index, edge_policy{{}, size - 1 - index * width}, first);
    }

    __device__ __forceinline__ u32 total_of_warp() const {
        const u32 own = mark_run() & first_bits(size - thread() * run);
        u32 marks = own << lane_id() % spacing * run;
        OPGEN_UNROLL
        for (int bit = 1; bit < spacing; bit *= 2)
            marks |= from_partner(marks, bit);
        waiting.marks[thread()] = marks;
        return warp_reduce(counting<u32>(), u32(__popc(own)));
    }

    __device__ __forceinline__ void store(u32 before_warp) const {
        const u32 marks = waiting.marks[thread()];
        const int start = thread() / warp_size * warp_size * run;
        all.template store<smaller(run, 8)>(marks, run, spacing, before_warp, [&](int index) {
            return waiting.element(start + index, first);
        });
        if (!is_last)
            return;
        const u32 total = warp_reduce(counting<u32>(), u32(__popc(marks))) / spacing;
        if (thread() == OPGEN_THREADS - 1)
            *all.count.data = before_warp + total;
    }

  private:
    static __device__ __forceinline__ int thread() { return int(threadIdx.x % OPGEN_THREADS); }

    // Neighbours start at different packs of their runs, and so read different banks.
    __device__ __forceinline__ u32 mark_run() const {
        const fold<Op> clauses(all.constants);
        const int start = thread() * packs / 8;
        u32 marks = 0;
#pragma unroll(width > 4 ? 1 : 4)
        for (int turn = 0; turn < packs; turn++) {
            const int own = (start + turn) % packs;
            const auto loaded = waiting.get(thread() * packs + own, first);
            u32 bits = 0;
            OPGEN_UNROLL
            for (int lane = 0; lane < width; lane++) {
                const bool exists = thread() * run + own * width + lane < size;
                bits |= u32(clauses.checked_if(exists).load(loaded, lane)) << lane;
            }
            marks |= bits << own * width;
        }
        return marks;
    }
};

template <class Op>
struct select_streamed : streamed<OPGEN_SELECT_STREAMED, streamed_select<Op>> {};

} // namespace opgen::gpu
