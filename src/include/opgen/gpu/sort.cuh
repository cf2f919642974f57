// SORT on the GPU.
#pragma once

#include "sort/first.cuh"
#include "sort/radix.cuh"
#include "sort/rows.cuh"

namespace opgen::gpu {

template <class Op> struct sort {
    using kernels =
        types<kernel_if<!is_ragged<Op>, sort_rows<Op>>,
              kernel_if<Op::opgen_has_first, sort_first<Op>>, sort_counts<Op>, sort_digits<Op>>;

    static constexpr void describe(opgen_traits &traits) {
        traits.arguments = members_of<typename Op::opgen_arguments>;
        traits.key_bytes = sort_row<Op>::keys::bytes;
        traits.has_plain_key = sort_row<Op>::has_plain_key;
    }
};

} // namespace opgen::gpu
