// SCAN of any layout along any axis, between tiles in shared memory. Each thread of a group takes a
// stretch of the line: once for its total, and once more for its results.
#pragma once

#include <opgen/gpu/block/lines.cuh>
#include <opgen/gpu/grid/entry.cuh>
#include <opgen/gpu/grid/tree.cuh>
#include <opgen/kernel/fold.hpp>

namespace opgen::gpu {

template <class Op, int Width>
__device__ __forceinline__ void
scan_pack(const fold<Op> &clauses, typename Op::opgen_state &acc,
          const typename fold<Op>::arrays &at,
          const fragment<typename Op::opgen_inputs, Width> &loaded) {
    fragment<typename Op::opgen_outputs, Width> results;
    OPGEN_UNROLL
    for (int lane = 0; lane < Width; lane++) {
        const auto next = clauses.combine(acc, clauses.load(loaded, lane));
        clauses.finish(Op::opgen_exclusive ? acc : next, loaded, results, lane);
        acc = next;
    }
    results.store(whole_policy(), at);
}

// Every load of a step comes before its first store, which the compiler must take to overlap them.
template <class Op, class Arrays>
__device__ __forceinline__ void scan_from(const fold<Op> &clauses, typename Op::opgen_state acc,
                                          const line<Arrays> &elements, bool is_contiguous) {
    for_each_step<Arrays>(elements, is_contiguous, [&](auto steps, auto lanes, const auto &from) {
        constexpr int count = decltype(steps)::value;
        fragment<typename Op::opgen_inputs, decltype(lanes)::value> loaded[count];
        OPGEN_UNROLL
        for (int k = 0; k < count; k++)
            loaded[k].load(whole_policy(), from[k]);
        OPGEN_UNROLL
        for (int k = 0; k < count; k++)
            scan_pack(clauses, acc, from[k], loaded[k]);
    });
}

template <class Op> struct scan_tiled : kernel_base<OPGEN_SCAN_TILED> {
    static constexpr int min_blocks = OPGEN_RESIDENT_BLOCKS;
    static constexpr int state_bytes = sizeof(words<typename Op::opgen_state>);

    tiled<typename fold<Op>::arrays, true> work;
    typename Op::opgen_constants constants;
    opgen_scratch scratch;

    __device__ __forceinline__ void run() const {
        await_stream();
        const opgen_thread_groups &thread_groups = work.thread_groups;
        const thread_coords thread(
            thread_groups, thread_groups.splits > 1 ? take_ticket(scratch.counters) : blockIdx.x);
        const fold<Op> clauses(constants);
        auto carried = clauses.identity();
        const auto scan_line = [&](const auto &elements, bool, bool ends_fold) {
            auto acc = clauses.identity();
            if (thread_groups.group_size > 1 || work.per_fold > 1) {
                const auto [earlier, whole] =
                    group_scan(clauses, total_of_line(clauses, elements, work.has_packs),
                               thread_groups.group_size, thread.spacing);
                if (thread_groups.splits > 1)
                    carried = state_before_split(clauses, whole, thread_groups, thread, scratch);
                acc = clauses.combine(carried, earlier);
                if (!ends_fold) // a thread's next item, if it has several, starts afresh
                    carried = clauses.combine(carried, whole);
            }
            scan_from(clauses, acc, elements, work.has_packs);
        };
        for_each_line(work, clauses, thread, scan_line, [&](bundle<Op> lines, const auto &first) {
            lines.for_each_element(first, [&](auto &acc, const auto &at, const auto &element) {
                scan_pack(clauses, acc, at, element);
            });
        });
    }
};

} // namespace opgen::gpu
