// Folds partial results into their outputs, one axis at a time and in a fixed order.
#include "folds.h"

// A step takes so many values for each result: if they are neighbours, and otherwise.
enum { LONGEST_RUN = 4 * OPGEN_LONGEST_FOLD, LONGEST_COLUMN = OPGEN_LONGEST_FOLD };

void opgen_start_partials(Partials *partials, const opgen_plan *plan, int arg) {
    bool is_shared = is_shared_by_batch(plan, arg);
    partials->arg = arg;
    partials->rank = 0;
    partials->bytes = partials->element_size = total_size(plan, arg);
    partials->data = partials->spare = NULL;
    partials->output = is_shared && !plan->batch.is_last ? NULL : (char *)plan->operands[arg].data;
    partials->totals = is_shared ? (char *)(plan->batch.totals + arg) : NULL;
    partials->has_earlier = is_shared && !plan->batch.is_first;
    const opgen_inner_axes *inner =
        is_among(plan->op->small, arg) ? &plan->layout->inner[arg] : NULL;
    for (int axis = inner ? inner->rank - 1 : -1; axis >= 0; axis--)
        opgen_add_partial_axis(partials, inner->extent[axis], inner->stride[axis]);
}

void opgen_add_partial_axis(Partials *partials, int64_t extent, int64_t stride) {
    int last = partials->rank - 1;
    partials->bytes *= extent;
    if (last >= 0 && stride == partials->axes[last].stride * partials->axes[last].extent) {
        partials->axes[last].extent *= extent;
    } else if (extent != 1) {
        partials->axes[partials->rank].extent = extent;
        partials->axes[partials->rank++].stride = stride;
    }
}

static int next_folded(const Partials *partials, int axis) {
    while (axis < partials->rank &&
           (partials->axes[axis].stride || partials->axes[axis].extent == 1))
        axis++;
    return axis;
}

static int64_t product(const Partials *partials, int begin, int end) {
    int64_t size = 1;
    for (int axis = begin; axis < end && axis < partials->rank; axis++)
        size *= partials->axes[axis].extent;
    return size;
}

// Along the first axis that folds, and into the spare memory.
static void start_step(const Partials *partials, opgen_fold_step *step) {
    int axis = next_folded(partials, 0);
    int64_t inner = product(partials, 0, axis), length = product(partials, axis, axis + 1);
    int64_t piece = inner == 1 ? LONGEST_RUN : LONGEST_COLUMN;
    int64_t pieces = length > piece ? (length + piece - 1) / piece : 1;
    step->arg = partials->arg;
    step->rank = 0;
    step->from = partials->data;
    step->earlier = NULL;
    step->to = partials->spare;
    step->items = inner * pieces * product(partials, axis + 1, partials->rank);
    step->length = length;
    step->piece = piece;
    step->inner = opgen_divisor_of(inner);
    step->pieces = opgen_divisor_of(pieces);
}

static bool is_last(const Partials *partials, const opgen_fold_step *step) {
    return step->pieces.value == 1 &&
           next_folded(partials, next_folded(partials, 0) + 1) >= partials->rank;
}

int64_t opgen_spare_bytes(const Partials *partials) {
    opgen_fold_step step;
    start_step(partials, &step);
    return is_last(partials, &step) ? 0 : step.items * partials->element_size;
}

static void aim_at_output(const Partials *partials, opgen_fold_step *step) {
    step->earlier = partials->has_earlier ? partials->totals : NULL;
    step->to = partials->output ? partials->output : partials->totals;
    for (int axis = 0; partials->output && axis < partials->rank; axis++)
        if (partials->axes[axis].stride != 0)
            step->axes[step->rank++] = (opgen_fold_axis){
                opgen_divisor_of(partials->axes[axis].extent), partials->axes[axis].stride};
    if (partials->output && step->rank == 0)
        step->axes[step->rank++] = (opgen_fold_axis){opgen_divisor_of(1), 0};
}

// Runs all its steps but the last, which it leaves in `step`.
static opgen_status shrink(const opgen_plan *plan, const Folder *folder, Partials *partials,
                           opgen_fold_step *step) {
    for (start_step(partials, step); !is_last(partials, step); start_step(partials, step)) {
        TRY(folder->run(folder->context, plan, step, 1));
        partials->axes[next_folded(partials, 0)].extent = (int64_t)step->pieces.value;
        partials->spare = partials->data;
        partials->data = step->to;
    }
    aim_at_output(partials, step);
    return OPGEN_OK;
}

opgen_status opgen_fold_partials(const opgen_plan *plan, const Folder *folder, Partials *all,
                                 int count) {
    opgen_fold_step last[OPGEN_FOLDS_AT_ONCE];
    for (int at = 0; at < count; at++) {
        int waiting = at % OPGEN_FOLDS_AT_ONCE + 1;
        TRY(shrink(plan, folder, &all[at], &last[waiting - 1]));
        if (waiting == OPGEN_FOLDS_AT_ONCE || at == count - 1)
            TRY(folder->run(folder->context, plan, last, waiting));
    }
    return OPGEN_OK;
}
