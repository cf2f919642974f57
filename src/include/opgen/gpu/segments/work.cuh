// What a ragged kernel is given, and how it reaches the elements.
#pragma once

#include <opgen/gpu/memory/passing.cuh>
#include <opgen/gpu/memory/policies.cuh>
#include <opgen/kernel/segments.hpp>

namespace opgen::gpu {

template <class Op, class Arrays, bool IsMirrored> struct ragged_work {
    using inputs = typename Op::opgen_inputs;
    using tuned = tuning::segments<largest_of({traits<inputs>::bytes_read, traits<Arrays>::widest}),
                                   sizeof(typename Op::opgen_state)>;
    static constexpr int run = tuned::run, width = smaller(traits<Arrays>::width, run);
    static constexpr bool is_mirrored = IsMirrored;

    ragged_arrays<Arrays> arrays;
    typename Op::opgen_constants constants;
    cuts_of<Op, IsMirrored> cuts;
    bool has_packs;
    passage passing;

    // A REDUCE ignores the elements that lie in no segment.
    __device__ __forceinline__ bool is_folded(i64 index) const {
        return traits<Arrays>::written != 0 ||
               (cuts.count() > 0 && cuts[0] <= index && index < cuts[cuts.count() - 1]);
    }

    // If it has packs.
    __device__ __forceinline__ fragment<inputs, width> pack_at(i64 first) const {
        fragment<inputs, width> loaded;
        loaded.load(whole_policy(), passing.through(moved(arrays.origin, first)));
        return loaded;
    }
};

// A pack of any stride. Lanes beyond the arrays repeat the last element, as at an edge_policy.
template <class Group> struct sparse_policy : row_policy<Group> {
    int last; // that element's lane

    template <int Width, class Member>
    __device__ __forceinline__ auto load(const Member &at) const {
        pack<typename traits<Member>::stored, Width> packed = {};
        const auto *next = at.data;
        OPGEN_UNROLL
        for (int lane = 0; lane < Width; lane++) {
            packed.add(lane, *next);
            next += lane < last ? this->template step<Member>() : 0;
        }
        return packed;
    }
};

} // namespace opgen::gpu
