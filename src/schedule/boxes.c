// Cuts a layout into boxes, and deals those out to blocks.
#include "draft.h"

static void describe(const Draft *draft, const opgen_layout *layout, int column,
                     opgen_image *image) {
    const opgen_plan *plan = draft->plan;
    bool is_array = column != OPGEN_POSITION;
    bool is_staged = is_array && has_extent(plan->op, column, OPGEN_EXTENT_ELEMENT) && plan->n > 0;
    image->origin = is_array ? plan->operands[column].integer : layout->first_position;
    image->size = is_array ? (int)size_of(plan, column) : 1;
    image->is_loaded = is_staged && role_of(plan->op, column) != OPGEN_OUT;
    image->is_stored = is_staged && is_written(plan->op, column);
    image->start = image->run_axis = 0;
    image->run[0] = image->run[1] = (opgen_run){0};
    for (int axis = 0; axis < draft->rank; axis++)
        image->stride[axis] = draft->strides[axis][column];
}

// Short strides lie within a run, and so do not count.
static bool writes_unevenly(const Draft *draft, const opgen_image *image) {
    int64_t all = image->origin;
    for (int axis = 0; axis < draft->rank; axis++) {
        int64_t stride = magnitude(image->stride[axis]) * image->size;
        all |= stride > OPGEN_UNEVEN_RUN_BYTES / 2 ? stride : 0;
    }
    return image->is_stored && all % OPGEN_CHUNK_BYTES != 0;
}

static uint64_t distance_along(const opgen_image *image, int axis) {
    return (uint64_t)magnitude(image->stride[axis]) - 1; // so that zero is the farthest
}

static void order_axes(const Draft *draft, Column *column) {
    bool is_array = !column->is_position;
    const opgen_image *image = column->image;
    column->repeats = is_array ? 1 : INT32_MAX;
    for (int axis = 0; axis < draft->rank; axis++) {
        int at = axis;
        for (; at > 0 && distance_along(image, column->order[at - 1]) > distance_along(image, axis);
             at--)
            column->order[at] = column->order[at - 1];
        column->order[at] = axis;
        column->repeats *= is_array && image->stride[axis] == 0 ? draft->extent[axis] : 1;
    }
}

// In the layout's order or, given an array, in that one's.
static void add_axes(Draft *draft, const opgen_axes *axes, int leader) {
    for (int axis = 0, first = draft->rank; axis < axes->rank; axis++) {
        const int64_t *own = axes->stride[axis];
        int at = draft->rank++;
        for (; leader >= 0 && at > first &&
               magnitude(draft->strides[at - 1][leader]) > magnitude(own[leader]);
             at--) {
            draft->strides[at] = draft->strides[at - 1];
            draft->extent[at] = draft->extent[at - 1];
        }
        draft->strides[at] = own;
        draft->extent[at] = larger(axes->extent[axis], 1);
    }
}

// A REDUCE of nothing is planned as one of a single element, which no thread finds there.
static void start_draft(const opgen_plan *plan, const opgen_layout *layout, Draft *draft) {
    draft->plan = plan;
    draft->across = !folds(plan->op) || opgen_runs_across(plan, layout);
    draft->folded_rank = layout->folded.rank;
    draft->rank = draft->count = 0;
    add_axes(draft, &layout->folded, -1);
    bool is_short = folds(plan->op) && plan->n < OPGEN_SHORT_FOLD;
    add_axes(draft, &layout->kept, is_short ? first_written(plan->op) : -1);
}

static void count_boxes(const Draft *draft, opgen_boxes *boxes) {
    boxes->count = 1;
    boxes->cut = 0;
    for (int axis = 0; axis < draft->rank; axis++) {
        opgen_box_axis *own = &boxes->axis[axis];
        own->boxes = opgen_divisor_of(divide_up(draft->extent[axis], draft->side[axis]));
        own->side = opgen_short_divisor_of(draft->side[axis]);
        own->last_side = last_side(draft, axis);
        boxes->count *= (int64_t)own->boxes.value;
        boxes->cut |= (uint32_t)is_cut(draft, axis) << axis;
        if (axis < draft->folded_rank)
            boxes->per_fold = boxes->count;
    }
}

// A block walks down its lines, given enough of those, or few boxes to walk. Over more than the
// most, it would round worse than the tree through which the boxes otherwise meet.
static int64_t splits_of_a_scan(const opgen_plan *plan, int64_t groups, int64_t per_fold) {
    bool has_few_groups = groups < OPGEN_SCAN_ENOUGH_GROUPS * processors(plan);
    bool splits = (has_few_groups && per_fold >= OPGEN_SCAN_FEWEST_SPLIT_BOXES) ||
                  per_fold > OPGEN_SCAN_MOST_WALKED_BOXES || is_forced(plan, OPGEN_FORCE_SPLIT);
    return splits && per_fold <= INT32_MAX ? per_fold : 1;
}

static void deal_out(const opgen_plan *plan, size_t state_bytes, opgen_boxes *boxes) {
    opgen_teams *teams = &boxes->teams;
    teams->groups = boxes->count / boxes->per_fold;
    int64_t splits = has_trait(plan->op, OPGEN_FOLLOWS_ONE_AXIS)
                         ? splits_of_a_scan(plan, teams->groups, boxes->per_fold)
                         : opgen_count_splits(plan, teams, boxes->per_fold, state_bytes);
    boxes->per_block = divide_up(boxes->per_fold, splits);
    teams->splits = (int)divide_up(boxes->per_fold, boxes->per_block);
}

void opgen_cut_into_boxes(const opgen_plan *plan, const Walked *walked, size_t state_bytes,
                          opgen_boxes *boxes, opgen_image *images) {
    opgen_layout room;
    const opgen_layout *layout = opgen_layout_of(plan, &room);
    Draft draft;
    start_draft(plan, layout, &draft);
    draft.state_bytes = (int64_t)state_bytes;
    for (const int *column = walked->columns; column < walked->columns + walked->count; column++) {
        Column *own = &draft.columns[draft.count];
        own->image = &images[draft.count++];
        describe(&draft, layout, *column, own->image);
        own->is_position = *column == OPGEN_POSITION;
        own->writes_unevenly = writes_unevenly(&draft, own->image);
        order_axes(&draft, own);
    }
    boxes->shared_bytes = opgen_fit_box(&draft, layout->kept.size * layout->folded.size);
    count_boxes(&draft, boxes);
    opgen_place_threads(&draft, boxes);
    boxes->folded.reach = plan->n > 0 ? boxes->folded.reach : 0;
    deal_out(plan, state_bytes, boxes);
}
