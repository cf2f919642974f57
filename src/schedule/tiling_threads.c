// Where a block's threads stand in a tile.
#include "tiling_draft.h"

static int threads_along(const Draft *draft, Section section, int threads) {
    return (int)smaller(larger(threads / section.lines, 1), draft->side[section.line_axis]);
}

// With a `unit`, a thread takes a stretch of neighbours, and otherwise the threads take turns.
static opgen_thread_layout thread_layout_of(const Draft *draft, Section section, int threads,
                                            int unit, opgen_tiling *tiles) {
    int side = draft->side[section.line_axis], along = threads_along(draft, section, threads);
    opgen_thread_layout layout = {.threads = along * section.lines,
                                  .axis = section.line_axis,
                                  .spacing = 1,
                                  .step = along,
                                  .reach = side};
    for (int axis = section.first; axis < section.end; axis++) {
        int own = axis == layout.axis ? along : draft->side[axis];
        tiles->axis[axis].threads = opgen_short_divisor_of(own);
        layout.spread |= (uint32_t)(own > 1) << axis;
    }
    if (unit) { // an odd number of units starts threads in different banks
        layout.spacing = layout.reach = (int)(divide_up(side, (int64_t)along * unit) | 1) * unit;
        layout.step = 1;
    }
    return layout;
}

static bool makes_packs_along(const Column *column, int axis) {
    const opgen_shared_tile *shared_tile = column->shared_tile;
    if (!is_staged(shared_tile)) // a result stays, and a position counts
        return shared_tile->stride[axis] == column->is_position;
    return shared_tile->pitch[axis] == 1 &&
           shared_tile->size * OPGEN_TILE_DEPTH <= OPGEN_CHUNK_BYTES;
}

static bool has_lines_of_packs(const Draft *draft, Section folded, int group_size) {
    for (int at = 0; at < draft->count; at++)
        if (!makes_packs_along(&draft->columns[at], folded.line_axis))
            return false;
    return draft->side[folded.line_axis] >=
           tuned(draft->plan)->shortest_packed_line * threads_along(draft, folded, group_size);
}

static bool suits_bundles(const opgen_plan *plan, Section folded, const opgen_tiling *tiles) {
    return tiles->thread_groups.group_size == 1 && folded.is_whole &&
           folded.volume <= tuned(plan)->longest_bundled_line &&
           tiles->kept.reach > (tuned(plan)->fewest_bundled_lines - 1) * tiles->kept.step;
}

void opgen_place_threads(const Draft *draft, opgen_tiling *tiles) {
    const opgen_op *op = draft->plan->op;
    Section folded = opgen_section_of(draft, true), kept = opgen_section_of(draft, false);
    int group_size = 1;
    if (folds(op))
        group_size =
            (int)larger(power_above(folded.lines), OPGEN_THREADS / power_above(kept.volume));
    tiles->thread_groups =
        (opgen_thread_groups){draft->across, OPGEN_THREADS / group_size, group_size, 1, 0};
    tiles->has_packs = folds(op) && has_lines_of_packs(draft, folded, group_size);
    bool keeps_order = op->is_ordered || has_trait(op, OPGEN_FOLLOWS_ONE_AXIS);
    int unit = tiles->has_packs ? OPGEN_TILE_DEPTH : keeps_order ? 1 : 0;
    tiles->folded = thread_layout_of(draft, folded, group_size, unit, tiles);
    tiles->kept = thread_layout_of(draft, kept, tiles->thread_groups.items, 0, tiles);
    tiles->has_bundles = folds(op) && suits_bundles(draft->plan, folded, tiles);
}
