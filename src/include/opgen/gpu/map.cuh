// MAP on the GPU.
#pragma once

#include "map/dense.cuh"
#include "map/flat.cuh"
#include "map/regular.cuh"
#include "map/tiled.cuh"

namespace opgen::gpu {

template <class Op> struct map {
    static constexpr bool has_packs = !traits<typename Op::opgen_arguments>::has_compounds;

    using kernels = types<map_dense<Op>, map_batch<Op>, kernel_if<has_packs, map_regular<Op>>,
                          kernel_if<has_packs, map_flat<Op>>, map_tiled<Op>>;

    static constexpr void describe(opgen_traits &traits) {
        traits.arguments = members_of<typename Op::opgen_arguments>;
    }
};

} // namespace opgen::gpu
