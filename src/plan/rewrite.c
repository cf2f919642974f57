// A plan as the kernels of an operator with folding outputs take it.
#include "folds.h"

#include <string.h>

static void copy_column(opgen_axes *axes, int from, int to) {
    for (int axis = 0; axis < axes->rank; axis++)
        axes->stride[axis][to] = axes->stride[axis][from];
}

static void split_updated_row(Rewritten *own, int arg) {
    int added = own->op.arg_count++;
    own->args[arg].role = OPGEN_IN;
    own->args[added] = (opgen_parameter){own->args[arg].name, OPGEN_OUT};
    own->extents[added] = OPGEN_EXTENT_ROW;
    own->types[1 + added] = own->types[1 + arg];
    own->operands[added] = own->operands[arg];
    copy_column(&own->layout.kept, arg, added);
    copy_column(&own->layout.folded, arg, added);
    if (is_among(own->op.small, arg))
        own->layout.inner[added] = own->layout.inner[arg];
    own->op.small |= (uint32_t)is_among(own->op.small, arg) << added;
    own->op.foldable = (own->op.foldable & ~(1U << arg)) | 1U << added;
    own->plan.folds = (own->plan.folds & ~(1U << arg)) | 1U << added;
    own->plan.held_back |= 1U << added;
}

static void copy_axes(opgen_axes *to, const opgen_axes *from) {
    memcpy(to, from, offsetof(opgen_axes, stride) + from->rank * sizeof *from->stride);
}

const opgen_plan *opgen_rewrite(const opgen_plan *plan, Rewritten *to) {
    const opgen_op *op = plan->op;
    size_t count = op->arg_count;
    to->op = *op;
    to->op.args = memcpy(to->args, op->args, count * sizeof *op->args);
    to->op.extents = memcpy(to->extents, op->extents, count * sizeof *op->extents);
    to->op.types = memcpy(to->types, plan->types - 1, (1 + count) * sizeof *op->types);
    to->op.structs = op->structs ? op->structs + (plan->types - 1 - op->types) : NULL;
    to->plan = *plan;
    to->plan.op = &to->op;
    to->plan.types = to->types + 1;
    to->plan.operands = memcpy(to->operands, plan->operands, count * sizeof *plan->operands);
    to->plan.layout = &to->layout;
    copy_axes(&to->layout.kept, &plan->layout->kept);
    copy_axes(&to->layout.folded, &plan->layout->folded);
    to->layout.first_position = plan->layout->first_position;
    to->layout.transposed = plan->layout->transposed;
    FOR_EACH_BIT (arg, op->small)
        to->layout.inner[arg] = plan->layout->inner[arg];
    FOR_EACH_BIT (arg, updated_rows_of(op))
        split_updated_row(to, (int)arg);
    return &to->plan;
}
