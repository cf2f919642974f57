// Where a block's threads stand in a box.
#include "draft.h"

// With `in_stretches` a thread's elements are neighbours, and otherwise the threads take turns.
static opgen_sweep sweep_of(const Draft *draft, Section section, int threads, bool in_stretches,
                            opgen_boxes *boxes) {
    int side = draft->side[section.line_axis];
    int along = (int)smaller(larger(threads / section.lines, 1), side);
    opgen_sweep sweep = {.threads = along * section.lines, .axis = section.line_axis};
    for (int axis = section.first; axis < section.end; axis++) {
        int own = axis == sweep.axis ? along : draft->side[axis];
        boxes->axis[axis].threads = opgen_short_divisor_of(own);
        sweep.spread |= (uint32_t)(own > 1) << axis;
    }
    int stretch = (int)divide_up(side, along) | 1; // an odd one starts threads in different banks
    sweep.spacing = in_stretches ? stretch : 1;
    sweep.step = in_stretches ? 1 : along;
    sweep.reach = in_stretches ? stretch : side;
    return sweep;
}

void opgen_place_threads(const Draft *draft, opgen_boxes *boxes) {
    const opgen_op *op = draft->plan->op;
    Section folded = opgen_section_of(draft, true), kept = opgen_section_of(draft, false);
    int64_t team = 1;
    if (folds(op))
        team = larger(power_above(folded.lines), OPGEN_THREADS / power_above(kept.volume));
    boxes->teams = (opgen_teams){draft->across, (int)(OPGEN_THREADS / team), (int)team, 1, 0};
    bool keeps_order = op->is_ordered || has_trait(op, OPGEN_FOLLOWS_ONE_AXIS);
    boxes->folded = sweep_of(draft, folded, boxes->teams.team, keeps_order, boxes);
    boxes->kept = sweep_of(draft, kept, boxes->teams.items, false, boxes);
}
