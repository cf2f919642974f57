// MAP on the GPU.
#pragma once

#include "map/dense.cuh"
#include "map/flat.cuh"
#include "map/general.cuh"
#include "map/regular.cuh"
#include "map/tiled.cuh"

namespace opgen::gpu {

template <class Op> struct map {
    static constexpr bool has_small_arrays = traits<typename Op::opgen_arguments>::has_small_arrays;
    static constexpr bool is_plain = !is_widened<Op> && !has_small_arrays;
    static constexpr bool has_packs =
        is_plain && !traits<typename Op::opgen_arguments>::has_compounds;

    using kernels = types<kernel_if<is_plain, map_dense<Op>>, kernel_if<is_plain, map_batch<Op>>,
                          kernel_if<has_packs, map_regular<Op>>, kernel_if<has_packs, map_flat<Op>>,
                          std::conditional_t<has_small_arrays, map_general<Op>, map_tiled<Op>>>;

    static constexpr void describe(opgen_traits &traits) {
        traits.arguments = members_of<typename Op::opgen_arguments>;
    }
};

} // namespace opgen::gpu
