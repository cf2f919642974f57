// What the files share that deal out a ROW.
#pragma once

#include "gpu.h"

static inline int64_t round_up(int64_t x, int64_t step) {
    return divide_up(x, step) * step;
}

static inline int64_t clamped(int64_t x, int64_t least, int64_t most) {
    return smaller(larger(x, least), most);
}

// Whether each pack of so many neighbours along the first of `inner` is contiguous and aligned.
static inline bool has_whole_packs(const opgen_plan *plan, int arg, const opgen_axes *inner,
                                   const opgen_axes *outer, int width) {
    return inner->stride[0][arg] == 1 && misalignment(plan, arg, width) == 0 &&
           opgen_steps_by_packs(inner, 1U << arg, width, 1) &&
           opgen_steps_by_packs(outer, 1U << arg, width, 0);
}

void opgen_shape_staged_rows(const opgen_plan *plan, const opgen_row_needs *needs,
                             opgen_row_work *work);
