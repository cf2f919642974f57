// What the files share that deal out a ROW.
#pragma once

#include "shapes.h"

static inline bool is_read_column(const opgen_op *op, int arg) {
    return has_extent(op, arg, OPGEN_EXTENT_COLUMN) && !is_written(op, arg);
}

// Whether the passes over a row load or store it.
static inline bool moves_along(const opgen_op *op, int arg) {
    return has_extent(op, arg, OPGEN_EXTENT_ELEMENT) || is_read_column(op, arg);
}

static inline bool starts_on_packs(const opgen_plan *plan, int arg, int width) {
    return misalignment(plan, arg, width) == 0 &&
           opgen_steps_by_packs(&plan->layout->kept, 1U << arg, width, 0);
}

// Whether each pack of so many neighbours along the first of `inner` is contiguous and aligned.
static inline bool has_whole_packs(const opgen_plan *plan, int arg, const opgen_axes *inner,
                                   const opgen_axes *outer, int width) {
    return inner->stride[0][arg] == 1 && misalignment(plan, arg, width) == 0 &&
           opgen_steps_by_packs(inner, 1U << arg, width, 1) &&
           opgen_steps_by_packs(outer, 1U << arg, width, 0);
}

// Once the thread groups, parts and cluster are known. It leaves `tile_start` past all that it
// takes.
void opgen_plan_cluster_reduction(const opgen_row_needs *needs, opgen_row_work *work);

void opgen_shape_staged_rows(const opgen_plan *plan, const opgen_row_needs *needs,
                             opgen_row_work *work);
