// A warp goes through its share a window at a time. Each lane has a run of the window's elements,
// and a mark for each of those before which there is a cut.
#pragma once

#include "share.cuh"
#include "work.cuh"

namespace opgen::gpu {

template <class Op, class Work> class window {
    using state = typename Op::opgen_state;
    using inputs = typename Op::opgen_inputs;
    static constexpr int run = Work::run, width = Work::width, size = Work::tuned::window;
    static constexpr bool needs_bounds = std::is_base_of_v<position, inputs> ||
                                         std::is_base_of_v<count, typename Op::opgen_constants>;

    const Work &work;
    const fold<Op> &clauses;
    i64 base, left; // the window's first element, and how many of the share follow from there
    int skipped;    // of the first window, which are before the share
    i64 cuts_end;
    fragment<inputs, width> packs[run / width];
    state values[run];
    u32 lanes, marks;     // a bit for each element of the lane's run
    u32 marked;           // a bit for each lane that has marks
    i64 opening, closing; // the nearest cuts before the lane's run, and after it

  public:
    i64 first_cut, next_cut; // those within the window
    state carried;           // since the last cut before the window

    __device__ __forceinline__ window(const Work &work, const fold<Op> &clauses,
                                      const merge_share &portion, const state &before)
        : work(work), clauses(clauses), base(portion.from.elements & -size),
          left(portion.to.elements - base), skipped(int(portion.from.elements - base)),
          cuts_end(portion.to.cuts), next_cut(portion.from.cuts), carried(before) {}

    // A cut may lie at the very end of the share, in a window that has no element.
    __device__ __forceinline__ bool is_open() const { return left > 0 || next_cut < cuts_end; }
    __device__ __forceinline__ bool has_cuts() const { return marked != 0; }

    __device__ __forceinline__ void advance() {
        base += size;
        left -= size;
        skipped = 0;
    }

    __device__ __forceinline__ void read() {
        const int own = lane_id() * run;
        lanes = first_bits(int(smaller(left, i64(size))) - own) & ~first_bits(skipped - own);
        if (work.cuts.n > 0)
            fetch();
        mark();
        if constexpr (needs_bounds)
            find_bounds();
        load();
    }

    // Where the cut lies in the window. One that is out of order is kept within the share.
    __device__ __forceinline__ int place_of(i64 cut) const {
        const i64 place = cut - base;
        return place > skipped ? int(smaller(smaller(place, left), i64(size))) : skipped;
    }

    // For a window with no cuts.
    __device__ __forceinline__ void take_all() {
        const state value = pairwise<run>(clauses, [&](int k) { return values[k]; });
        carried = clauses.combine(carried, warp_reduce(clauses, value));
    }

    // After that, if the order is free: the long windows that come before the next cut. The lanes
    // are combined only at the end.
    __device__ __forceinline__ void take_following() {
        constexpr int long_size = warp_size * Work::tuned::long_run;
        const i64 uncut = next_cut < cuts_end ? smaller(work.cuts[next_cut] - base, left) : left;
        const i64 last_base = base + uncut - size - long_size;
        if (!work.has_packs || base > last_base)
            return;
        state value = clauses.identity();
        OPGEN_NO_UNROLL
        for (; base <= last_base; base += long_size, left -= long_size)
            value = clauses.combine(value, total_of_packs(base + size + lane_id() * width));
        carried = clauses.combine(carried, warp_reduce(clauses, value));
    }

    // Calls visit(k, ended, before, after) for each element of the lane's run. `before` is the
    // state ahead of it in its segment, and `ended` differs from that in ignoring its own mark.
    template <class Visit> __device__ __forceinline__ void scan(Visit visit) {
        state acc = clauses.identity();
        OPGEN_UNROLL
        for (int k = 0; k < run; k++)
            acc = k == 0 || is_marked(k) ? values[k] : clauses.combine(acc, values[k]);
        acc = exchange(acc);
        OPGEN_UNROLL
        for (int k = 0; k < run; k++) {
            const state before = is_marked(k) ? clauses.identity() : acc;
            const state after = clauses.combine(before, values[k]);
            visit(k, acc, before, after);
            acc = after;
        }
    }

    // These two give an element its segment's `n` and `i`.
    __device__ __forceinline__ fold<Op> clauses_of(int k) const {
        return with_count(clauses, end_of(k) - start_of(k));
    }
    __device__ __forceinline__ auto pack_of(int k) const {
        const i64 index = first() + k;
        return with_position(packs[k / width],
                             Work::is_mirrored ? end_of(k) - 1 - index : index - start_of(k));
    }

    __device__ __forceinline__ bool has(int k) const { return lanes >> k & 1; }

    // The pack that starts at that element of the run.
    template <class Results>
    __device__ __forceinline__ void store(int k, const Results &results) const {
        if (is_whole())
            results.store(whole_policy(), moved(work.arrays.origin, first() + k));
        else
            results.store(policy_of(k), work.arrays[first() + k]);
    }

  private:
    __device__ __forceinline__ i64 first() const { return base + lane_id() * run; }
    __device__ __forceinline__ bool is_marked(int k) const { return marks >> k & 1; }
    __device__ __forceinline__ bool is_whole() const {
        return work.has_packs && skipped == 0 && left >= size;
    }

    __device__ __forceinline__ sparse_policy<decltype(Work::arrays.origin)> policy_of(int k) const {
        const i64 rest = work.cuts.n - 1 - first() - k;
        return {{work.arrays.step, lanes >> k & ((1U << width) - 1), false},
                rest > 0 ? int(smaller(rest, i64(width))) : 0};
    }

    // A long run, whose packs alternate with the other lanes'.
    __device__ __forceinline__ state total_of_packs(i64 start) const {
        constexpr int depth = Work::tuned::long_run / width, step = warp_size * width;
        fragment<inputs, width> loaded[depth];
        OPGEN_UNROLL
        for (int d = 0; d < depth; d++)
            loaded[d] = work.pack_at(start + d * step);
        return pairwise<depth * width>(clauses, [&](int k) {
            const i64 index = start + k / width * step + k % width;
            return clauses_of(0)
                .checked_if(work.is_folded(index))
                .load(with_position(loaded[k / width], index - start_of(0)), k % width);
        });
    }

    // It may take in elements of other shares, which `load` drops.
    __device__ __forceinline__ void fetch() {
        if (work.has_packs && base + size <= work.cuts.n) {
            OPGEN_UNROLL
            for (int k = 0; k < run; k += width)
                packs[k / width] = work.pack_at(first() + k);
        } else {
            OPGEN_UNROLL
            for (int k = 0; k < run; k += width)
                packs[k / width].load(policy_of(k),
                                      work.arrays[smaller(first() + k, work.cuts.n - 1)]);
        }
    }

    // With no branch between them, the lookups of all the run are in flight together.
    __device__ __forceinline__ void load() {
        if (work.cuts.n > 0) {
            OPGEN_UNROLL
            for (int k = 0; k < run; k++)
                values[k] = clauses_of(k)
                                .checked_if(has(k) && work.is_folded(first() + k))
                                .load(pack_of(k), k % width);
        }
        if (!is_whole()) {
            OPGEN_UNROLL
            for (int k = 0; k < run; k++)
                values[k] = has(k) ? values[k] : clauses.identity();
        }
    }

    __device__ __forceinline__ void mark() {
        __shared__ u32 all_marks[OPGEN_THREADS];
        first_cut = next_cut;
        marks = marked = 0;
        if (next_cut == cuts_end || place_of(work.cuts[next_cut]) == size)
            return;
        u32 *const of_warp = all_marks + warp_id() * warp_size;
        of_warp[lane_id()] = 0;
        __syncwarp();
        bool has_more = mark_some<1>(of_warp);
        OPGEN_NO_UNROLL
        while (has_more)
            has_more = mark_some<tuning::cuts_at_once>(of_warp);
        __syncwarp();
        marks = of_warp[lane_id()];
        marked = __ballot_sync(~0U, marks);
    }

    // Up to so many cuts for each lane. Returns whether all of those were in the window.
    template <int Count> __device__ __forceinline__ bool mark_some(u32 *of_warp) {
        u32 places[Count];
        OPGEN_UNROLL
        for (int k = 0; k < Count; k++) {
            const i64 cut = next_cut + k * warp_size + lane_id();
            const u32 place = place_of(work.cuts[smaller(cut, cuts_end - 1)]);
            places[k] = cut < cuts_end ? place : size;
        }
        OPGEN_UNROLL
        for (const u32 place : places) {
            const int found = __clz(__brev(__ballot_sync(~0U, place == size)));
            const bool repeats = from_below(place, 1) == place && lane_id() > 0;
            if (lane_id() < found && !repeats)
                atomicOr(of_warp + place / run, 1U << place % run);
            next_cut += found;
            if (found < warp_size)
                return false;
        }
        return true;
    }

    // Given the state since the lane's last mark, returns that before its run.
    __device__ __forceinline__ state exchange(state value) {
        const u32 up_to_own = marked << (warp_size - 1 - lane_id());
        const int reach = smaller(__clz(up_to_own), lane_id());
        OPGEN_UNROLL
        for (int distance = 1; distance < warp_size; distance *= 2)
            if (const state earlier = from_below(value, distance); distance <= reach)
                value = clauses.combine(earlier, value);
        value = up_to_own ? value : clauses.combine(carried, value);
        const state below = from_below(value, 1), before = lane_id() ? below : carried;
        carried = from_lane(value, warp_size - 1);
        return before;
    }

    __device__ __forceinline__ void find_bounds() {
        const u32 earlier = marked & first_bits(lane_id()),
                  later = marked & ~first_bits(lane_id() + 1);
        const int own = lane_id() * run;
        const int last = from_lane(own + 31 - __clz(marks), 31 - __clz(earlier));
        const int next = from_lane(own + __ffs(marks) - 1, __ffs(later) - 1);
        opening = earlier ? base + last : work.cuts.start_of(first_cut);
        closing = later ? base + next : work.cuts.end_of(next_cut);
    }

    __device__ __forceinline__ i64 start_of(int k) const {
        const u32 earlier = marks & ((2U << k) - 1);
        return !needs_bounds ? 0 : earlier ? first() + 31 - __clz(earlier) : opening;
    }
    __device__ __forceinline__ i64 end_of(int k) const {
        const u32 later = marks >> (k + 1);
        return !needs_bounds ? 0 : later ? first() + k + __ffs(later) : closing;
    }
};

} // namespace opgen::gpu
