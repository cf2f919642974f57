// How a REDUCE down long columns is dealt out.
#include "gpu.h"

// Whether a warp's elements fill their sectors: rows are long, or each follows the last.
static bool has_rows_side_by_side(const opgen_plan *plan, const opgen_layout *layout, int arg) {
    int64_t across = layout->kept.stride[0][arg], length = layout->kept.extent[0];
    bool is_long = length * (int64_t)size_of(plan->types[arg]) >= OPGEN_SHORTEST_COLUMN_RUN;
    return across == 0 || (across == 1 && (is_long || layout->folded.stride[0][arg] == length));
}

static bool has_rows_of_packs(const opgen_plan *plan, const opgen_layout *layout, int arg,
                              int width) {
    return layout->kept.stride[0][arg] == 1 && misalignment(plan, arg, width) == 0 &&
           opgen_steps_by_packs(&layout->kept, 1U << arg, width, 1) &&
           opgen_steps_by_packs(&layout->folded, 1U << arg, width, 0);
}

static bool suits(const opgen_plan *plan, const opgen_layout *layout, int width) {
    bool is_wanted = is_forced(plan, OPGEN_FORCE_ACROSS);
    if (plan->n < (is_wanted ? 1 : OPGEN_SHORTEST_COLUMN) || layout->folded.rank > 1 ||
        layout->kept.extent[0] % width != 0 ||
        is_forced(plan, OPGEN_FORCE_BOXES | OPGEN_FORCE_ALONG))
        return false;
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (has_extent(plan->op, arg, OPGEN_EXTENT_ELEMENT) &&
            ((width > 1 && !has_rows_of_packs(plan, layout, arg, width)) ||
             !(is_wanted || has_rows_side_by_side(plan, layout, arg))))
            return false;
    return true;
}

opgen_teams opgen_shape_columns(const opgen_plan *plan, const opgen_layout *layout, int width,
                                int depth, size_t state_bytes) {
    if (!suits(plan, layout, width))
        return (opgen_teams){0};
    // As wide as leaves the GPU groups enough, and each thread loads enough.
    int64_t packs = layout->kept.size / width, loads = larger(plan->n / depth, 1);
    int64_t items = power_below(packs / (OPGEN_COLUMN_WAVES * resident_blocks(plan)));
    items =
        larger(items, smaller(power_above(layout->kept.extent[0] / width), OPGEN_FEWEST_COLUMNS));
    items = larger(smaller(items, OPGEN_THREADS), OPGEN_THREADS / power_below(loads));
    opgen_teams teams = {true, (int)items, (int)(OPGEN_THREADS / items),
                         .groups = divide_up(packs, items)};
    teams.splits = opgen_count_splits(plan, &teams, loads / teams.team, state_bytes);
    return teams;
}
