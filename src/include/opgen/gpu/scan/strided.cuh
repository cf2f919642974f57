// SCAN of any layout along any axis. A tile of lines passes through shared memory as states, so
// that threads can follow memory to load and store it, and follow the lines to scan it.
#pragma once

#include <opgen/gpu/grid/launch.cuh>
#include <opgen/gpu/grid/tree.cuh>
#include <opgen/kernel/axes.hpp>
#include <opgen/kernel/fold.hpp>

namespace opgen::gpu {

template <class Op> struct strided_scan {
    using state = typename Op::opgen_state;
    using arrays = typename fold<Op>::arrays;

    using tuned = tuning::strided_scan<sizeof(state)>;
    static constexpr int depth = tuned::depth; // elements for each thread
    static constexpr int log_depth = depth == 16 ? 4 : depth == 8 ? 3 : depth / 2;
    static constexpr int log_tile = 8 + log_depth, tile = 1 << log_tile;
    static_assert(tile == OPGEN_THREADS * depth);

    opgen_scan_shape shape;
    arrays origin;
    typename Op::opgen_constants constants;
    axes<arrays> kept;
    strides<arrays> per_step;
    i64 length;
    divisor strips, chunks;

    strided_scan(const opgen_plan &plan, const opgen_layout &layout)
        : shape(opgen_shape_scan(&plan, &layout, log_tile)), origin(arrays::bind(plan)),
          constants(decltype(constants)::bind(plan)), kept(layout.kept),
          per_step(strides<arrays>::in(layout.folded.stride[0])), length(plan.n),
          strips(divisor::of(shape.strips)), chunks(divisor::of(shape.split ? shape.chunks : 1)) {}

    // A tile's slots count along its lines. The gaps spread both kinds of access over the banks.
    static OPGEN_INLINE constexpr int padded(int slot) { return slot + tuned::gaps_before(slot); }
};

// The elements of a tile that a thread loads and stores: evenly spaced, and next in memory to those
// of the next thread.
struct tile_share {
    int line, step; // of the first
    bool moves_by_line;
    int log_spacing;

    __device__ __forceinline__ tile_share(const opgen_scan_shape &shape, int log_depth) {
        const int log_inner = shape.across ? shape.log_lines : shape.log_steps;
        const bool is_wide = log_inner > 8; // than the block, so that a thread stays in one row
        const int log_threads = is_wide ? log_inner - log_depth : log_inner;
        const int inner = int(threadIdx.x) & ((1 << log_threads) - 1),
                  outer = int(threadIdx.x) >> log_threads;
        line = shape.across ? inner : outer;
        step = shape.across ? outer : inner;
        moves_by_line = is_wide == shape.across;
        log_spacing = is_wide ? log_threads : 8 - log_threads;
    }

    // How many of them exist, with so many lines and steps left from the tile's corner.
    __device__ __forceinline__ int count(i64 lines, i64 steps) const {
        if (line >= lines || step >= steps)
            return 0;
        const i64 left = moves_by_line ? lines - line : steps - step;
        return int(smaller(((left - 1) >> log_spacing) + 1, 32));
    }
};

// Each thread scans `depth` neighbouring slots, so a line has a team of threads, or a part of one.
template <class Op> struct tile_scanner {
    using work = strided_scan<Op>;
    using state = typename Op::opgen_state;

    const fold<Op> &clauses;
    state *slots;
    int steps, team;

    __device__ __forceinline__ tile_scanner(const fold<Op> &clauses, state *slots, int log_steps)
        : clauses(clauses), slots(slots + work::padded(int(threadIdx.x) * work::depth)),
          steps(1 << log_steps), team(steps > work::depth ? steps / work::depth : 1) {}

    // Sets what earlier threads hold of this thread's line, and what the whole team holds.
    __device__ __forceinline__ void combine_team(state &earlier, state &whole) const {
        state own = slots[0];
        OPGEN_UNROLL
        for (int at = 1; at < work::depth; at++)
            own = clauses.combine(own, slots[at]);
        const int lanes = smaller(team, warp_size);
        const state upto = warp_scan(clauses, own, lanes), below = from_below(upto, 1);
        earlier = lane_id() & (lanes - 1) ? below : clauses.identity();
        whole = from_lane(upto, lane_id() | (lanes - 1));
        if (team > warp_size)
            combine_warps(earlier, whole);
    }

    __device__ __forceinline__ void rewrite(state acc) const {
        OPGEN_UNROLL
        for (int at = 0; at < work::depth; at++) {
            if (at > 0 && (at & (steps - 1)) == 0) // a short line starts
                acc = clauses.identity();
            const state next = clauses.combine(acc, slots[at]);
            slots[at] = Op::opgen_exclusive ? acc : next;
            acc = next;
        }
    }

    // Posts each line's total on that line's tree, and returns what came before this chunk of it.
    __device__ __forceinline__ state meet_other_tiles(const state &whole, i64 first_line, u32 chunk,
                                                      u32 chunks,
                                                      const opgen_scratch &scratch) const {
        __shared__ state of_line[16];
        const int lines = OPGEN_THREADS / team, own_line = int(threadIdx.x) / team;
        const auto tree_of = [&](int line) {
            return tree<state>{scratch.board +
                                   (first_line + line) * tree<state>::words_below(chunks),
                               scratch.epoch, chunks};
        };
        if (threadIdx.x % team == 0)
            of_line[own_line] = whole;
        __syncthreads();
        for (int line = warp_id(); line < lines; line += warps)
            tree_of(line).publish(clauses, chunk, of_line[line]);
        __syncwarp();
        for (int line = warp_id(); line < lines; line += warps) {
            state before = clauses.identity();
            OPGEN_NO_UNROLL
            for (int level = 0; u64(chunk) >> tree<state>::radix_bits * level; level++)
                before = clauses.combine(tree_of(line).prefix_at(clauses, level, chunk), before);
            if (lane_id() == 0)
                of_line[line] = before;
        }
        __syncthreads();
        return of_line[own_line];
    }

  private:
    __device__ __forceinline__ void combine_warps(state &earlier, state &whole) const {
        __shared__ state totals[warps];
        if (lane_id() == 0)
            totals[warp_id()] = whole;
        __syncthreads();
        const int own_warps = team / warp_size;
        const state upto = warp_scan(clauses, totals[lane_id() % warps], own_warps);
        const state below = from_lane(upto, warp_id() ? warp_id() - 1 : 0);
        earlier = warp_id() & (own_warps - 1) ? clauses.combine(below, earlier) : earlier;
        whole = from_lane(upto, warp_id() | (own_warps - 1));
    }
};

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS)
    scan_strided(const __grid_constant__ strided_scan<Op> work, const opgen_scratch scratch) {
    using type = strided_scan<Op>;
    using state = typename type::state;
    constexpr int depth = type::depth;
    __shared__ state slots[type::padded(type::tile)];
    const opgen_scan_shape &shape = work.shape;
    await_stream();

    i64 outer = shape.split ? take_ticket(scratch.counters) : blockIdx.x;
    const i64 strip = work.strips.take_from(outer), first_chunk = work.chunks.take_from(outer);
    const i64 end_chunk = shape.split ? first_chunk + 1 : shape.chunks;
    const tile_share share(shape, type::log_depth);
    const auto &per_line = work.kept.axis[0].stride;
    const auto &spacing = share.moves_by_line ? per_line : work.per_step;
    const i64 lines_left = i64(work.kept.axis[0].extent.value) - (strip << shape.log_lines);
    const auto line = per_line.move(work.kept.locate(work.origin, outer, 1),
                                    (strip << shape.log_lines) + share.line);
    const int first_slot = (share.line << shape.log_steps) + share.step;
    const int slot_spacing = 1 << (share.log_spacing + (share.moves_by_line ? shape.log_steps : 0));

    // Calls visit(k, at) for each of this thread's elements in a chunk.
    const auto for_each_element = [&](i64 chunk, auto visit) {
        const int count = share.count(lines_left, work.length - (chunk << shape.log_steps));
        auto at = work.per_step.move(line, (chunk << shape.log_steps) + share.step);
        OPGEN_UNROLL
        for (int k = 0; k < depth; k++, at = spacing.move(at, i64(1) << share.log_spacing))
            if (k < count)
                visit(k, at);
        return count;
    };
    const auto slot = [&](int k) -> state & {
        return slots[type::padded(first_slot + k * slot_spacing)];
    };

    const fold<Op> clauses(work.constants);
    const tile_scanner<Op> scanner(clauses, slots, shape.log_steps);
    held<typename Op::opgen_inputs, 1> now[depth], next[depth];
    const auto fetch = [&](int k, const auto &at) { next[k].load(whole_site(), at); };
    int count = for_each_element(first_chunk, fetch);
    state carried = clauses.identity();
    OPGEN_NO_UNROLL
    for (i64 chunk = first_chunk; chunk < end_chunk; chunk++) {
        OPGEN_UNROLL
        for (int k = 0; k < depth; k++) {
            now[k] = next[k];
            slot(k) = k < count ? clauses.load(now[k], 0) : clauses.identity();
        }
        if (chunk + 1 < end_chunk) // which arrives while this one is scanned
            count = for_each_element(chunk + 1, fetch);
        __syncthreads();
        state earlier, whole;
        scanner.combine_team(earlier, whole);
        if (shape.split)
            carried =
                scanner.meet_other_tiles(whole, (outer * shape.strips + strip) << shape.log_lines,
                                         u32(chunk), u32(shape.chunks), scratch);
        scanner.rewrite(clauses.combine(carried, earlier));
        carried = clauses.combine(carried, whole);
        __syncthreads();
        for_each_element(chunk, [&](int k, const auto &at) { clauses.store(slot(k), at, now[k]); });
    }
}

template <class Op> opgen_status launch_strided_scan(const opgen_plan *plan) {
    opgen_layout room;
    const opgen_layout &layout = *opgen_layout_of(plan, &room);
    const strided_scan<Op> work(*plan, layout);
    const i64 strips = layout.kept.size / layout.kept.extent[0] * work.shape.strips;
    opgen_scratch scratch = {};
    grid shape = {strips};
    if (work.shape.split) {
        shape.blocks *= work.shape.chunks;
        shape.scratch = &scratch;
        shape.board_words = (strips << work.shape.log_lines) *
                            tree<typename Op::opgen_state>::words_below(u32(work.shape.chunks));
    }
    return launch<scan_strided<Op>>(*plan, shape, work, scratch);
}

} // namespace opgen::gpu
