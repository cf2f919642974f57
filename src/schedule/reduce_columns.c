// How a REDUCE down long columns is dealt out.
#include "shapes.h"

// ---- Whether it suits ---------------------------------------------------------------------------

// An input's neighbouring results, along as many kept axes as leave no gap over a sector.
typedef struct {
    int64_t size, widest_gap;
    int64_t elements, span;
} Row;

static Row row_of(const opgen_plan *plan, const opgen_axes *kept, int arg) {
    int64_t size = size_of(plan, arg);
    Row row = {size, SECTOR / size, 1, 1};
    for (int axis = 0; axis < kept->rank; axis++) {
        int64_t stride = magnitude(kept->stride[axis][arg]);
        if (stride - row.span > row.widest_gap)
            break;
        row.span += stride * (kept->extent[axis] - 1);
        row.elements *= kept->extent[axis];
    }
    return row;
}

// If a folded axis ran through a row's sectors, they would be loaded once for each step along it.
static bool has_sectors_to_itself(Row row, const opgen_axes *folded, int arg, int column_axis) {
    for (int axis = 0; axis < folded->rank; axis++) {
        int64_t stride = magnitude(folded->stride[axis][arg]);
        if (stride != 0 && stride < larger(row.span, axis == column_axis ? 0 : row.widest_gap))
            return false;
    }
    return true;
}

// Whether a warp's elements fill their sectors: rows are long, or each follows the last.
static bool has_rows_side_by_side(const opgen_plan *plan, const opgen_layout *layout, int arg,
                                  int axis) {
    Row row = row_of(plan, &layout->kept, arg);
    bool is_long = row.elements * row.size >= tuned(plan)->shortest_column_run;
    bool follows = row.elements > 1 &&
                   magnitude(layout->folded.stride[axis][arg]) <= row.span + row.widest_gap;
    return has_sectors_to_itself(row, &layout->folded, arg, axis) &&
           (layout->kept.stride[0][arg] == 0 || is_long || follows);
}

static bool is_long_enough(const opgen_plan *plan, const opgen_layout *layout, int64_t length) {
    int64_t shortest = opgen_is_short_call(plan, layout)
                           ? tuned(plan)->shortest_column_of_a_short_call
                           : tuned(plan)->shortest_column;
    return plan->n >= shortest && 2 * length >= shortest;
}

static bool suits(const opgen_plan *plan, const opgen_layout *layout, int axis, int width) {
    bool is_wanted = is_forced(plan, OPGEN_FORCE_ACROSS);
    int64_t length = layout->folded.extent[axis];
    if (plan->n == 0 || !(is_wanted || is_long_enough(plan, layout, length)) ||
        plan->n / length > INT32_MAX || is_forced(plan, OPGEN_FORCE_TILES | OPGEN_FORCE_ALONG))
        return false;
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (has_extent(plan->op, arg, OPGEN_EXTENT_ELEMENT) &&
            ((width > 1 && layout->kept.stride[0][arg] != 1) ||
             !(is_wanted || has_rows_side_by_side(plan, layout, arg, axis))))
            return false;
    return true;
}

// ---- Dealing it out -----------------------------------------------------------------------------

typedef struct {
    int64_t packs;   // of results
    int64_t row;     // of those, that lie side by side
    int64_t loads;   // each of a thread's depth, down one column
    int64_t columns; // for each result
    size_t state_bytes;
} Work;

static opgen_thread_groups groups_of(const opgen_plan *plan, const Work *work, int64_t items) {
    opgen_thread_groups thread_groups = {true, (int)items, (int)(OPGEN_THREADS / items),
                                         .item_sets = divide_up(work->packs, items)};
    int64_t turns = larger(work->loads / thread_groups.group_size, work->columns);
    thread_groups.splits = opgen_count_splits(plan, &thread_groups, turns, work->state_bytes);
    return thread_groups;
}

// With fewer items there are more groups, and a thread of a last block gathers fewer states. It
// should not gather more than it had turns at loading.
static bool is_too_wide(const opgen_plan *plan, const Work *work,
                        const opgen_thread_groups *thread_groups) {
    int64_t turns = work->loads * work->columns / thread_groups->group_size / thread_groups->splits;
    return 2 * thread_groups->item_sets * thread_groups->splits <= resident_blocks(plan) ||
           thread_groups->splits / thread_groups->group_size > larger(turns, 4);
}

// As wide as leaves the GPU groups enough, and each thread loads enough.
static opgen_thread_groups deal_out(const opgen_plan *plan, const Work *work) {
    int64_t fewest = larger(OPGEN_THREADS / power_below(work->loads), 1);
    int64_t items = power_below(work->packs / (tuned(plan)->column_waves * resident_blocks(plan)));
    items = larger(items, smaller(power_above(work->row), tuned(plan)->usual_columns));
    opgen_thread_groups thread_groups =
        groups_of(plan, work, larger(smaller(items, OPGEN_THREADS), fewest));
    while (thread_groups.items > larger(fewest, tuned(plan)->fewest_columns) &&
           is_too_wide(plan, work, &thread_groups))
        thread_groups = groups_of(plan, work, thread_groups.items / 2);
    return thread_groups;
}

static int longest_axis(const opgen_axes *axes) {
    int longest = 0;
    for (int axis = 1; axis < axes->rank; axis++)
        longest = axes->extent[axis] > axes->extent[longest] ? axis : longest;
    return longest;
}

static bool has_whole_packs(const opgen_plan *plan, const opgen_layout *layout, int width) {
    uint32_t inputs = inputs_of(plan->op);
    for (uint32_t left = inputs; left; left &= left - 1)
        if (misalignment(plan, __builtin_ctz(left), width) != 0)
            return false;
    return layout->kept.extent[0] % width == 0 &&
           opgen_steps_by_packs(&layout->kept, inputs, width, 1) &&
           opgen_steps_by_packs(&layout->folded, inputs, width, 0);
}

opgen_column_shape opgen_shape_columns(const opgen_plan *plan, const opgen_layout *layout,
                                       const opgen_config *config) {
    int width = config->width, depth = config->depth;
    int axis = longest_axis(&layout->folded);
    if (!suits(plan, layout, axis, width))
        return (opgen_column_shape){0};
    const opgen_axes *kept = &layout->kept;
    int64_t length = layout->folded.extent[axis], row = divide_up(kept->extent[0], width);
    Work work = {kept->size / kept->extent[0] * row, row, larger(length / depth, 1),
                 plan->n / length, config->state_bytes};
    uint32_t inputs = inputs_of(plan->op);
    if (inputs)
        work.row = larger(row, row_of(plan, kept, __builtin_ctz(inputs)).elements / width);

    opgen_column_shape shape = {
        deal_out(plan, &work), axis, work.columns, 1, 1, has_whole_packs(plan, layout, width)};
    bool splits_rows = work.loads / shape.thread_groups.group_size >= work.columns;
    *(splits_rows ? &shape.row_splits : &shape.column_splits) = shape.thread_groups.splits;
    return shape;
}
