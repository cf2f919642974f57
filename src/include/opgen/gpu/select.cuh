// SELECT on the GPU.
#pragma once

#include "select/general.cuh"
#include "select/streaming.cuh"

namespace opgen::gpu {

template <class Op> struct select {
    using kernels =
        types<select_general<Op>,
              kernel_if<streamed_select<Op>::fits && is_built_for_sm_90, select_streamed<Op>>>;

    static constexpr void describe(opgen_traits &traits) {
        describe_fold<Op>(traits);
        traits.counts = members_of<typename Op::opgen_counts>;
    }
};

} // namespace opgen::gpu
