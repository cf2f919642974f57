// How a REDUCE along contiguous rows is dealt out.
#include "shapes.h"

static bool steps_alike(const opgen_axes *axes, int a, int b, int width) {
    int64_t differences = 0;
    for (int axis = 0; axis < axes->rank; axis++)
        differences |= axes->stride[axis][a] - axes->stride[axis][b];
    return (differences & (width - 1)) == 0;
}

// Whether the inputs are contiguous along a row, and their packs start at the same elements.
static bool has_rows_of_packs(const opgen_plan *plan, const opgen_layout *layout, int width) {
    const int64_t *step = layout->folded.stride[0];
    for (int arg = 0, first = -1; arg < plan->op->arg_count; arg++) {
        if (!has_extent(plan->op, arg, OPGEN_EXTENT_ELEMENT))
            continue;
        first = first < 0 ? arg : first;
        if (step[arg] != 1 || misalignment(plan, arg, width) != misalignment(plan, first, width) ||
            !steps_alike(&layout->folded, arg, first, width) ||
            !steps_alike(&layout->kept, arg, first, width))
            return false;
    }
    return !plan->op->uses_position || step[OPGEN_POSITION] == 1;
}

// A row's ends are read one element at a time, unless it is whole packs.
static bool are_long_enough(const opgen_plan *plan, const opgen_layout *layout, int width) {
    int64_t length = layout->folded.extent[0];
    uint32_t inputs = inputs_of(plan->op);
    bool is_whole = length % width == 0 && opgen_steps_by_packs(&layout->kept, inputs, width, 0) &&
                    opgen_steps_by_packs(&layout->folded, inputs, width, 1);
    bool are_many = plan->n / length >= tuned(plan)->many_rows;
    int64_t uneven =
        are_many ? tuned(plan)->fewest_packs_of_many_rows : tuned(plan)->fewest_uneven_packs;
    int64_t packs = is_whole ? tuned(plan)->fewest_whole_packs : uneven;
    if (width <= 8 && opgen_is_short_call(plan, layout)) // wider packs leave longer ends
        packs = smaller(packs, tuned(plan)->fewest_packs_of_a_short_call);
    return length >= (is_forced(plan, OPGEN_FORCE_ALONG) ? 1 : packs * width);
}

// Each thread should have a few of a result's loads, since the group's reduction costs as much as
// one. A short call spreads wider, to fill the GPU.
static int64_t group_size_for(const opgen_plan *plan, int64_t loaders, int64_t rows,
                              int64_t results) {
    int64_t work = loaders * rows, group_size = power_above(work / tuned(plan)->pieces_a_thread);
    int64_t filling = resident_blocks(plan) * OPGEN_THREADS / larger(results, 1);
    group_size = larger(group_size, smaller(power_below(filling), power_above(work)));
    group_size = larger(group_size, smaller(power_above(loaders), tuned(plan)->fewest_row_lanes));
    if (loaders <= 16 && rows > 1 && results >= 32) // the rows of one warp may well be neighbours
        group_size = power_above(loaders);
    return smaller(larger(group_size, OPGEN_THREADS / power_above(results)), OPGEN_THREADS);
}

opgen_row_shape opgen_shape_rows(const opgen_plan *plan, const opgen_layout *layout,
                                 const opgen_config *config) {
    int width = config->width, depth = config->depth;
    if (plan->n == 0 || is_forced(plan, OPGEN_FORCE_TILES | OPGEN_FORCE_ACROSS) ||
        !has_rows_of_packs(plan, layout, width) || !are_long_enough(plan, layout, width))
        return (opgen_row_shape){0};
    int64_t length = layout->folded.extent[0], rows = plan->n / length;
    int64_t loaders = larger(divide_up(length / width, depth), 1);
    int64_t group_size = group_size_for(plan, loaders, rows, layout->kept.size);
    int64_t lanes = smaller(power_above(loaders), smaller(group_size, 32));
    opgen_row_shape shape = {.thread_groups = {.items = (int)(OPGEN_THREADS / group_size),
                                               .group_size = (int)group_size},
                             .log_lanes = log2_up(lanes),
                             .pieces_per_row = opgen_divisor_of(divide_up(loaders, lanes))};
    shape.pieces = rows * (int64_t)shape.pieces_per_row.value;
    opgen_thread_groups *thread_groups = &shape.thread_groups;
    thread_groups->item_sets = divide_up(layout->kept.size, thread_groups->items);
    thread_groups->splits = opgen_count_splits(
        plan, thread_groups, shape.pieces * lanes / group_size, config->state_bytes);
    return shape;
}
