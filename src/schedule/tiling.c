// Cuts a layout into tiles, and deals those out to blocks.
#include "tiling_draft.h"

static void describe(const Draft *draft, const opgen_layout *layout, int column,
                     opgen_shared_tile *shared_tile) {
    const opgen_plan *plan = draft->plan;
    bool is_array = column != OPGEN_POSITION;
    bool is_staged = is_array && has_extent(plan->op, column, OPGEN_EXTENT_ELEMENT) && plan->n > 0;
    shared_tile->origin = is_array ? plan->operands[column].integer : layout->first_position;
    shared_tile->size = is_array ? (int)size_of(plan, column) : 1;
    shared_tile->is_loaded = is_staged && role_of(plan->op, column) != OPGEN_OUT;
    shared_tile->is_stored = is_staged && is_written(plan->op, column);
    shared_tile->start = shared_tile->run_axis = 0;
    shared_tile->run[0] = shared_tile->run[1] = (opgen_run){0};
    for (int axis = 0; axis < draft->rank; axis++)
        shared_tile->stride[axis] = draft->strides[axis][column];
}

// Short strides lie within a run, and so do not count.
static bool writes_unevenly(const Draft *draft, const opgen_shared_tile *shared_tile) {
    int64_t all = shared_tile->origin;
    for (int axis = 0; axis < draft->rank; axis++) {
        int64_t stride = magnitude(shared_tile->stride[axis]) * shared_tile->size;
        all |= stride > tuned(draft->plan)->uneven_run_bytes / 2 ? stride : 0;
    }
    return shared_tile->is_stored && all % OPGEN_CHUNK_BYTES != 0;
}

static uint64_t distance_along(const opgen_shared_tile *shared_tile, int axis) {
    return (uint64_t)magnitude(shared_tile->stride[axis]) - 1; // so that zero is the farthest
}

static void order_axes(const Draft *draft, Column *column) {
    bool is_array = !column->is_position;
    const opgen_shared_tile *shared_tile = column->shared_tile;
    column->repeats = is_array ? 1 : INT32_MAX;
    for (int axis = 0; axis < draft->rank; axis++) {
        int at = axis;
        for (; at > 0 && distance_along(shared_tile, column->order[at - 1]) >
                             distance_along(shared_tile, axis);
             at--)
            column->order[at] = column->order[at - 1];
        column->order[at] = axis;
        column->repeats *= is_array && shared_tile->stride[axis] == 0 ? draft->extent[axis] : 1;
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
    bool is_short = folds(plan->op) && plan->n < tuned(plan)->short_fold;
    add_axes(draft, &layout->kept, is_short ? first_written(plan->op) : -1);
}

static void count_tiles(const Draft *draft, opgen_tiling *tiles) {
    tiles->count = 1;
    tiles->cut = 0;
    for (int axis = 0; axis < draft->rank; axis++) {
        opgen_tile_axis *along = &tiles->axis[axis];
        along->tiles = opgen_divisor_of(divide_up(draft->extent[axis], draft->side[axis]));
        along->side = opgen_short_divisor_of(draft->side[axis]);
        along->last_side = last_side(draft, axis);
        tiles->count *= (int64_t)along->tiles.value;
        tiles->cut |= (uint32_t)is_cut(draft, axis) << axis;
        if (axis < draft->folded_rank)
            tiles->per_fold = tiles->count;
    }
}

// A block walks down its lines, given enough of those, or few tiles to walk. Over more than the
// most, it would round worse than the tree through which the tiles otherwise look back.
static int64_t splits_of_a_scan(const opgen_plan *plan, int64_t groups, int64_t per_fold) {
    bool has_few_groups = groups < tuned(plan)->scan_enough_groups * processors(plan);
    bool splits = (has_few_groups && per_fold >= tuned(plan)->scan_fewest_split_tiles) ||
                  per_fold > tuned(plan)->scan_most_walked_tiles ||
                  is_forced(plan, OPGEN_FORCE_SPLIT);
    return splits && per_fold <= INT32_MAX ? per_fold : 1;
}

static void deal_out(const opgen_plan *plan, size_t state_bytes, opgen_tiling *tiles) {
    opgen_thread_groups *thread_groups = &tiles->thread_groups;
    thread_groups->item_sets = tiles->count / tiles->per_fold;
    int64_t splits = has_trait(plan->op, OPGEN_FOLLOWS_ONE_AXIS)
                         ? splits_of_a_scan(plan, thread_groups->item_sets, tiles->per_fold)
                         : opgen_count_splits(plan, thread_groups, tiles->per_fold, state_bytes);
    tiles->per_block = divide_up(tiles->per_fold, splits);
    thread_groups->splits = (int)divide_up(tiles->per_fold, tiles->per_block);
}

void opgen_cut_into_tiles(const opgen_plan *plan, const Walked *walked, size_t state_bytes,
                          opgen_tiling *tiles, opgen_shared_tile *shared_tiles) {
    opgen_layout buffer;
    const opgen_layout *layout = opgen_layout_of(plan, &buffer);
    Draft draft;
    start_draft(plan, layout, &draft);
    draft.state_bytes = (int64_t)state_bytes;
    for (const int *column = walked->columns; column < walked->columns + walked->count; column++) {
        Column *array = &draft.columns[draft.count];
        array->shared_tile = &shared_tiles[draft.count++];
        describe(&draft, layout, *column, array->shared_tile);
        array->is_position = *column == OPGEN_POSITION;
        array->writes_unevenly = writes_unevenly(&draft, array->shared_tile);
        order_axes(&draft, array);
    }
    tiles->shared_bytes = opgen_fit_tile(&draft, layout->kept.size * layout->folded.size);
    count_tiles(&draft, tiles);
    opgen_place_threads(&draft, tiles);
    tiles->folded.reach = plan->n > 0 ? tiles->folded.reach : 0;
    deal_out(plan, state_bytes, tiles);
}
