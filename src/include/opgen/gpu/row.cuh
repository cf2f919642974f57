// ROW on the GPU.
#pragma once

#include "row/general.cuh"
#include "row/searched.cuh"
#include "row/staged.cuh"

namespace opgen::gpu {

template <class Op> struct row {
    using groups = row_groups<Op>;
    static constexpr bool takes_packs = !is_widened<Op> && !has_small_arrays<Op>;
    using kernels =
        types<kernel_if<takes_packs, row_staged<Op>>, row_general<Op>,
              kernel_if<takes_packs && passes<Op>::repeated && !groups::has_sums, row_searched<Op>>,
              kernel_if<passes<Op>::count != 0, row_splits<Op>>>;

    static constexpr void describe(opgen_traits &all) {
        all.arguments = members_of<typename groups::arguments>;
        all.elements = members_of<typename groups::elements>;
        all.rows = members_of<typename groups::rows>;
        all.columns = members_of<typename groups::columns>;
        all.sums = members_of<typename groups::sums>;
        opgen_row_needs &needs = all.row;
        needs.along = staged_rows<Op>::width;
        needs.across = general_rows<Op>::width;
        needs.element = traits<typename groups::elements>::bytes_read;
        needs.sum = traits<typename groups::totals>::bytes_read;
        needs.state = passes<Op>::state_bytes;
        needs.results = passes<Op>::result_bytes;
        needs.passes = passes<Op>::count;
        needs.repeated = passes<Op>::repeated;
        needs.locates = passes<Op>::locates;
        needs.has_no_bound = passes<Op>::has_no_bound;
        needs.is_gradient = first_fast_pass<Op> <= groups::last_pass;
    }
};

} // namespace opgen::gpu
