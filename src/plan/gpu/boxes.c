// Cuts a layout into boxes, and deals those out to blocks.
#include "draft.h"

enum { UNASKED_SHARED_BYTES = 48 << 10, MOST_ELEMENTS = 1 << 15, FORCED_ELEMENTS = 96 };

static void describe(const opgen_plan *plan, const opgen_layout *layout, int column,
                     opgen_image *image) {
    bool is_array = column != OPGEN_POSITION;
    bool is_staged = is_array && has_extent(plan->op, column, OPGEN_EXTENT_ELEMENT) && plan->n > 0;
    image->origin = is_array ? plan->operands[column].integer : layout->first_position;
    image->size = is_array ? (int)size_of(plan->types[column]) : 1;
    image->is_loaded = is_staged && role_of(plan->op, column) != OPGEN_OUT;
    image->is_stored = is_staged && is_written(plan->op, column);
    image->start = image->run_axis = 0;
    image->run[0] = image->run[1] = (opgen_run){0};
    int64_t *stride = image->stride;
    for (int axis = 0; axis < layout->folded.rank; axis++)
        *stride++ = layout->folded.stride[axis][column];
    for (int axis = 0; axis < layout->kept.rank; axis++)
        *stride++ = layout->kept.stride[axis][column];
}

static uint64_t distance_along(const opgen_image *image, int axis) {
    return (uint64_t)magnitude(image->stride[axis]) - 1; // so that zero is the farthest
}

static void order_axes(const Draft *draft, Column *column) {
    const opgen_image *image = column->image;
    column->repeats = is_staged(image) ? 1 : INT32_MAX;
    for (int axis = 0; axis < draft->rank; axis++) {
        int at = axis;
        for (; at > 0 && distance_along(image, column->order[at - 1]) > distance_along(image, axis);
             at--)
            column->order[at] = column->order[at - 1];
        column->order[at] = axis;
        column->repeats *= is_staged(image) && image->stride[axis] == 0 ? draft->extent[axis] : 1;
    }
}

// A REDUCE of nothing is planned as one of a single element, which no thread finds there.
static void start_draft(const opgen_plan *plan, const opgen_layout *layout, Draft *draft) {
    draft->plan = plan;
    draft->across = !folds(plan->op) || opgen_runs_across(plan, layout);
    draft->folded_rank = layout->folded.rank;
    draft->rank = draft->count = 0;
    for (int axis = 0; axis < layout->folded.rank; axis++)
        draft->extent[draft->rank++] = larger(layout->folded.extent[axis], 1);
    for (int axis = 0; axis < layout->kept.rank; axis++)
        draft->extent[draft->rank++] = layout->kept.extent[axis];
}

static bool may_take_an_input(const Draft *draft, const Column *own) {
    for (const Column *other = draft->columns; other < own && !own->image->is_loaded; other++)
        if (other->repeats == 1 && other->image->size == own->image->size &&
            other->order[0] == own->order[0])
            return true;
    return false;
}

// How many elements should fit, if the gaps are small. A short call still gets many boxes.
static int64_t first_room(const Draft *draft, int64_t size, int64_t bytes) {
    if (is_forced(draft->plan, OPGEN_FORCE_SPLIT))
        return FORCED_ELEMENTS;
    int64_t each = 0;
    for (const Column *column = draft->columns; column < draft->columns + draft->count; column++)
        if (column->repeats < 4 && !may_take_an_input(draft, column))
            each += column->image->size;
    int64_t share = larger(size / resident_blocks(draft->plan), OPGEN_SMALLEST_BOX);
    return smaller(smaller(bytes / larger(each, 1), share), MOST_ELEMENTS);
}

// Returns the bytes of shared memory. A kernel's own hold a state for each thread, and little else.
static int fit_sides(Draft *draft, int64_t size, size_t state_bytes) {
    const opgen_op *op = draft->plan->op;
    int64_t most = UNASKED_SHARED_BYTES - (OPGEN_THREADS + 16) * (int64_t)state_bytes - 2304;
    int64_t wanted = smaller(folds(op) ? OPGEN_FOLD_BOX_BYTES : OPGEN_MAP_BOX_BYTES, most);
    most = smaller(most, wanted * 5 / 4);
    for (int64_t room = first_room(draft, size, wanted);;) {
        opgen_choose_sides(draft, (int)room);
        int bytes = opgen_lay_out_images(draft);
        if (bytes <= most)
            return bytes;
        room = room * wanted / bytes;
    }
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

void opgen_cut_into_boxes(const opgen_plan *plan, const int *columns, int count, size_t state_bytes,
                          opgen_boxes *boxes, opgen_image *images) {
    opgen_layout room;
    const opgen_layout *layout = opgen_layout_of(plan, &room);
    Draft draft;
    start_draft(plan, layout, &draft);
    for (const int *column = columns; column < columns + count; column++) {
        if (*column < 0)
            continue;
        Column *own = &draft.columns[draft.count];
        own->image = &images[draft.count++];
        describe(plan, layout, *column, own->image);
        order_axes(&draft, own);
    }
    boxes->shared_bytes = fit_sides(&draft, layout->kept.size * layout->folded.size, state_bytes);
    count_boxes(&draft, boxes);
    opgen_place_threads(&draft, boxes);
    boxes->folded.reach = plan->n > 0 ? boxes->folded.reach : 0;
    deal_out(plan, state_bytes, boxes);
}
