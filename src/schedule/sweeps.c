// Where a block's threads stand in a box.
#include "draft.h"

static int threads_along(const Draft *draft, Section section, int threads) {
    return (int)smaller(larger(threads / section.lines, 1), draft->side[section.line_axis]);
}

// With a `unit`, a thread takes a stretch of neighbours, and otherwise the threads take turns.
static opgen_sweep sweep_of(const Draft *draft, Section section, int threads, int unit,
                            opgen_boxes *boxes) {
    int side = draft->side[section.line_axis], along = threads_along(draft, section, threads);
    opgen_sweep sweep = {.threads = along * section.lines,
                         .axis = section.line_axis,
                         .spacing = 1,
                         .step = along,
                         .reach = side};
    for (int axis = section.first; axis < section.end; axis++) {
        int own = axis == sweep.axis ? along : draft->side[axis];
        boxes->axis[axis].threads = opgen_short_divisor_of(own);
        sweep.spread |= (uint32_t)(own > 1) << axis;
    }
    if (unit) { // an odd number of units starts threads in different banks
        sweep.spacing = sweep.reach = (int)(divide_up(side, (int64_t)along * unit) | 1) * unit;
        sweep.step = 1;
    }
    return sweep;
}

static bool makes_packs_along(const Column *column, int axis) {
    const opgen_image *image = column->image;
    if (!is_staged(image)) // a result stays, and a position counts
        return image->stride[axis] == column->is_position;
    return image->pitch[axis] == 1 && image->size * OPGEN_BOX_DEPTH <= OPGEN_CHUNK_BYTES;
}

static bool has_lines_of_packs(const Draft *draft, Section folded, int team) {
    for (int at = 0; at < draft->count; at++)
        if (!makes_packs_along(&draft->columns[at], folded.line_axis))
            return false;
    return draft->side[folded.line_axis] >=
           OPGEN_SHORTEST_PACKED_LINE * threads_along(draft, folded, team);
}

static bool suits_bundles(Section folded, const opgen_boxes *boxes) {
    return boxes->teams.team == 1 && folded.is_whole &&
           folded.volume <= OPGEN_LONGEST_BUNDLED_LINE &&
           boxes->kept.reach > (OPGEN_FEWEST_BUNDLED_LINES - 1) * boxes->kept.step;
}

void opgen_place_threads(const Draft *draft, opgen_boxes *boxes) {
    const opgen_op *op = draft->plan->op;
    Section folded = opgen_section_of(draft, true), kept = opgen_section_of(draft, false);
    int team = 1;
    if (folds(op))
        team = (int)larger(power_above(folded.lines), OPGEN_THREADS / power_above(kept.volume));
    boxes->teams = (opgen_teams){draft->across, OPGEN_THREADS / team, team, 1, 0};
    boxes->has_packs = folds(op) && has_lines_of_packs(draft, folded, team);
    bool keeps_order = op->is_ordered || has_trait(op, OPGEN_FOLLOWS_ONE_AXIS);
    int unit = boxes->has_packs ? OPGEN_BOX_DEPTH : keeps_order ? 1 : 0;
    boxes->folded = sweep_of(draft, folded, team, unit, boxes);
    boxes->kept = sweep_of(draft, kept, boxes->teams.items, 0, boxes);
    boxes->has_bundles = folds(op) && suits_bundles(folded, boxes);
}
