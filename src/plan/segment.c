// One segment of a ragged call, as a call of its own.
#include "planner.h"

opgen_status opgen_run_on_segment(const opgen_plan *plan, int64_t segment, int64_t first, int64_t n,
                                  const void *workspace, opgen_launcher launcher) {
    opgen_op op = *plan->op;
    opgen_extent extents[OPGEN_MAX_ARGS];
    opgen_operand operands[OPGEN_MAX_ARGS];
    opgen_layout layout;
    if (opgen_layout_of(plan, &layout) != &layout)
        layout = *plan->layout;
    for (int arg = 0; arg < op.arg_count; arg++) {
        bool is_result = has_extent(&op, arg, OPGEN_EXTENT_SEGMENT);
        if (is_result)
            layout.folded.stride[0][arg] = layout.kept.stride[0][arg] = 0;
        int64_t steps = is_result             ? segment * plan->operands[arg].stride
                        : is_walked(&op, arg) ? first * layout.folded.stride[0][arg]
                                              : 0;
        extents[arg] = is_result ? OPGEN_EXTENT_ROW : op.extents[arg];
        operands[arg] = plan->operands[arg];
        operands[arg].natural += steps * size_of(plan, arg);
    }
    op.extents = extents;
    layout.folded.size = layout.folded.extent[0] = n;
    return launcher(&(opgen_plan){plan->queue, &op, plan->types, operands, n, &layout, 1,
                                  .workspace = workspace});
}
