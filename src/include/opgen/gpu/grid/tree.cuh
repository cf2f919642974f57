// How the tiles of a SCAN learn what came before them, in one pass.
//
// Tiles publish their totals as the leaves of a tree with 32 children to a node, and a node's last
// child publishes the node. A tile's prefix is then its earlier siblings, its parent's earlier
// siblings, and so on. Which states are combined depends on the tile's number alone, and never on
// timing as in a look-back chain, so results repeat bit for bit.
#pragma once

#include <opgen/gpu/block/totals.cuh>

namespace opgen::gpu {

// Numbers the blocks in the order in which they start. A tile waits only for lower numbers, which
// are therefore running or done, however little of the GPU the kernel has.
__device__ __forceinline__ u32 take_ticket(u32 *counter, u32 tickets = gridDim.x) {
    __shared__ u32 ticket;
    if (threadIdx.x == 0)
        ticket = atomicInc(counter, tickets - 1);
    __syncthreads();
    return ticket;
}

template <class State> struct tree {
    static constexpr int radix_bits = OPGEN_TREE_RADIX_BITS, levels = OPGEN_TREE_LEVELS;
    static constexpr int node_words = words<State>::count;

    u64 *tile_status;
    u32 epoch, tiles;
    int lines = 1; // whose trees are interleaved

    // With `level` left out, the size of the whole tree.
    static __device__ __forceinline__ size_t words_below(u32 tiles, int level = levels) {
        return opgen_nodes_below(tiles, level) * node_words;
    }

    // This and the next are for a whole warp.
    template <class Fold>
    __device__ __forceinline__ void publish(const Fold &fold, u32 tile, State total) const {
        OPGEN_NO_UNROLL
        for (int level = 0;; level++, tile >>= radix_bits) {
            if (lane_id() == 0)
                store_status(level, tile, total);
            if (tile % warp_size != warp_size - 1)
                return;
            total = fold.combine(earlier_siblings(fold, level, tile), total);
        }
    }

    // The part of a tile's prefix that one level holds. Higher levels come earlier.
    template <class Fold>
    __device__ __forceinline__ State prefix_at(const Fold &fold, int level, u32 tile) const {
        const u32 node = tile >> radix_bits * level;
        return node % warp_size ? earlier_siblings(fold, level, node) : fold.identity();
    }

    __device__ __forceinline__ u64 *words_of(int level, u32 node) const {
        return tile_status + (words_below(tiles, level) + size_t(node) * node_words) * lines;
    }

    // Each word carries the epoch, so that no fence is needed, and no clearing between calls.
    __device__ __forceinline__ void store_status(int level, u32 node, const State &state) const {
        const words<State> packed = words<State>::of(state);
        u64 *to = words_of(level, node);
        OPGEN_UNROLL
        for (int at = 0; at < node_words; at++)
            asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(to + at),
                         "l"(u64(epoch) << 32 | packed.word[at]));
    }

    struct poll_result {
        words<State> packed;
        bool is_ready;
    };

    __device__ __forceinline__ poll_result poll(const u64 *from) const {
        poll_result seen = {{}, true};
        OPGEN_UNROLL
        for (int at = 0; at < node_words; at++) {
            u64 word;
            asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(from + at));
            seen.packed.word[at] = u32(word);
            seen.is_ready &= word >> 32 == epoch;
        }
        return seen;
    }

    __device__ __forceinline__ State await(const u64 *from) const {
        for (;; __nanosleep(tuning::poll_nanoseconds))
            if (const poll_result seen = poll(from); seen.is_ready)
                return seen.packed.state();
    }

  private:
    template <class Fold>
    __device__ __forceinline__ State earlier_siblings(const Fold &fold, int level, u32 node) const {
        const u32 sibling = node / warp_size * warp_size + lane_id();
        const State state = sibling < node ? await(words_of(level, sibling)) : fold.identity();
        return from_lane(warp_scan(fold, state), int(node % warp_size) - 1);
    }
};

// For a block with several lines, each with a thread group. Given a line's total in this block,
// returns the state before its first element here. The thread group shares out the siblings at each
// level.
template <class Fold, class State>
__device__ __forceinline__ State state_before_split(const Fold &clauses, State total,
                                                    const opgen_thread_groups &thread_groups,
                                                    const thread_coords &thread,
                                                    const opgen_scratch &scratch) {
    const size_t start =
        thread.item_set * tree<State>::words_below(thread_groups.splits) * thread_groups.items;
    const tree<State> all = {scratch.tile_status + start + thread.item * tree<State>::node_words,
                             scratch.epoch, u32(thread_groups.splits), thread_groups.items};
    const u32 each =
        (warp_size + thread_groups.group_size - 1) >> (__ffs(thread_groups.group_size) - 1);
    State before = clauses.identity();
    bool slots = thread.rank == 0;
    OPGEN_NO_UNROLL
    for (u32 level = 0, node = thread.split;; level++, node >>= tree<State>::radix_bits) {
        if (slots)
            all.store_status(level, node, total);
        if (node == 0)
            return before;
        const u32 first = node / warp_size * warp_size + thread.rank * each;
        State part = clauses.identity();
        OPGEN_NO_UNROLL
        for (u32 sibling = first; sibling < smaller(first + each, node); sibling++)
            part = clauses.combine(part, all.await(all.words_of(level, sibling)));
        part = group_scan(clauses, part, thread_groups.group_size, thread.spacing).whole;
        before = clauses.combine(part, before);
        total = clauses.combine(part, total);
        slots &= node % warp_size == warp_size - 1;
    }
}

// Given each warp's total, returns the state before this warp's first element.
template <class Fold, class State>
__device__ __forceinline__ State state_before_warp(const Fold &clauses, const State &of_warp,
                                                   u32 tile, const opgen_scratch &scratch) {
    static_assert(tree<State>::levels < warps);
    __shared__ State totals[warps], prefixes[tree<State>::levels];
    if (lane_id() == 0)
        totals[warp_id()] = of_warp;
    __syncthreads();
    const State upto = warp_scan(clauses, totals[lane_id() % warps], warps);
    const State earlier_warps = from_lane(upto, warp_id() ? warp_id() - 1 : 0);

    // One warp publishes the tile's total while each of the others reads a level.
    const tree<State> all = {scratch.tile_status, scratch.epoch, gridDim.x};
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

} // namespace opgen::gpu
