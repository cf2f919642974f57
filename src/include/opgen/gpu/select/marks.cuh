// What a SELECT's kernels share. A warp has rows of 32 elements, and marks in a word for each those
// that are kept. `keep` runs only once: a second copy of it might round differently.
#pragma once

#include <opgen/gpu/block/totals.cuh>
#include <opgen/kernel/fold.hpp>

namespace opgen::gpu {

template <class Op> struct selection {
    using inputs = typename Op::opgen_inputs;
    using element = fragment<inputs, 1>;

    inputs origin;
    typename Op::opgen_outputs to;
    typename Op::opgen_counts count;
    typename Op::opgen_constants constants;
    i64 n;

    // For a whole warp, whose every `spacing`-th lane has the marks of a row. A batch of rows is
    // fetched before any is stored, and each row's stores lie side by side.
    template <int Batch, class Fetch>
    __device__ __forceinline__ void store(u32 marks, int rows, int spacing, i64 before,
                                          const Fetch &fetch) const {
        const fold<Op> clauses(constants);
        const u32 own = lane_id() % spacing ? 0 : __popc(marks), own_bit = 1U << lane_id();
        const u32 earlier = warp_scan(counting<u32>(), own) - own;
        const auto first = moved(to, before);
        OPGEN_NO_UNROLL
        for (int row = 0; row < rows; row += Batch) {
            element kept[Batch];
            u32 bits[Batch];
            OPGEN_UNROLL
            for (int k = 0; k < Batch; k++)
                if ((bits[k] = from_lane(marks, (row + k) * spacing)) & own_bit)
                    kept[k] = fetch((row + k) * warp_size + lane_id());
            OPGEN_UNROLL
            for (int k = 0; k < Batch; k++) {
                const u32 place =
                    from_lane(earlier, (row + k) * spacing) + __popc(bits[k] & (own_bit - 1));
                if (bits[k] & own_bit)
                    clauses.store(true, moved(first, place), kept[k]);
            }
        }
    }
};

} // namespace opgen::gpu
