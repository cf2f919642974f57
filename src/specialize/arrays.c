// How a specialised kernel reads or writes each array.
#include "draft.h"

// A thread takes a whole pack of each of a few items that lie apart.
static int64_t packed_size(const Draft *draft, int arg) {
    int64_t items = items_of(draft->plan, arg);
    items = interleaved_items(draft, arg) ? power_above(items) : power_above(divide_up(items, 4));
    return smaller(items * size_of(draft->plan, arg), PACK_BYTES);
}

ElementBytes opgen_element_bytes(const Draft *draft) {
    const opgen_plan *plan = draft->plan;
    ElementBytes bytes = {0};
    for (int arg = 0; arg < plan->op->arg_count; arg++) {
        if (!is_present(draft, arg) || !has_extent(plan->op, arg, OPGEN_EXTENT_ELEMENT) ||
            is_among(draft->folds, arg))
            continue;
        bool is_whole = true;
        for (const Axis *axis = draft->axes; axis < draft->axes + draft->rank; axis++)
            is_whole &= axis->strides[arg] != 0 || axis->extent == 1 ||
                        (folds(plan->op) && !axis->is_folded);
        bytes.widest = (int)larger(bytes.widest, is_whole ? packed_size(draft, arg) : 1);
        bytes.read += is_whole && role_of(plan->op, arg) != OPGEN_OUT
                          ? (int)(size_of(plan, arg) * items_of(plan, arg))
                          : 0;
    }
    bytes.widest = (int)larger(bytes.widest, 1);
    bytes.read = bytes.read ? bytes.read : bytes.widest;
    return bytes;
}

int64_t opgen_widest_inner_stride(const Draft *draft) {
    int64_t widest = 0;
    for (int arg = 0; arg < draft->plan->op->arg_count; arg++)
        if (is_present(draft, arg) && has_extent(draft->plan->op, arg, OPGEN_EXTENT_ELEMENT))
            widest = larger(widest, magnitude(draft->axes[0].strides[arg]));
    return widest;
}

int opgen_count_held(const Draft *draft, int arg) {
    int count = (int)items_of(draft->plan, arg);
    FOR_EACH_TILE_AXIS (a)
        if (draft->axes[a].strides[arg] != 0)
            count *= draft->tile.axes[a].width * draft->tile.axes[a].steps;
    return count;
}

int64_t opgen_staged_bytes(const Draft *draft) {
    const opgen_plan *plan = draft->plan;
    int64_t bytes = 0;
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (is_present(draft, arg) && role_of(plan->op, arg) != OPGEN_OUT &&
            draft->axes[draft->tile.loop_axis].strides[arg] != 0)
            bytes += round_up(opgen_count_held(draft, arg) * size_of(plan, arg) *
                                  threads_of(&draft->tile),
                              PACK_BYTES);
    return bytes;
}

// ---- Packs --------------------------------------------------------------------------------------

// A thread that holds whole short rows, end to end, moves several at once.
static bool spans_rows(const Draft *draft, const int64_t *strides) {
    const opgen_axis_tile *axes = draft->tile.axes;
    return strides[0] == 1 && axes[0].width == draft->axes[0].extent &&
           strides[1] == axes[0].width && axes[1].grain > 1;
}

// `start` counts elements, and has the bits of any other offset that packs must allow for.
static opgen_tile_array describe(const Draft *draft, const int64_t *strides, uint64_t start,
                                 int64_t size, int interleaved) {
    const opgen_axis_tile *axes = draft->tile.axes;
    opgen_tile_array array = {
        .contiguous = OPGEN_NO_AXIS, .access = 1, .interleaved = (int16_t)interleaved};
    int64_t pitch = larger(interleaved, 1);
    for (int a = OPGEN_TILE_RANK - 1; a >= 0; a--) {
        array.moves = (int16_t)(array.moves | (strides[a] != 0) << a);
        array.contiguous = (int16_t)(strides[a] == pitch ? a : array.contiguous);
    }
    bool spans = !interleaved && spans_rows(draft, strides);
    int64_t run = array.contiguous == OPGEN_NO_AXIS ? 1 : axes[array.contiguous].grain;
    int64_t bits = (int64_t)start | pitch * run * (spans ? axes[1].grain : 1);
    for (int a = 0; a < draft->rank; a++)
        bits |= a == array.contiguous || (spans && a == 1) ? 0 : strides[a];
    array.access = (int16_t)opgen_width_for(bits, (int)(PACK_BYTES / size));
    return array;
}

// ---- Outputs that fold --------------------------------------------------------------------------

static int64_t parts_along(const Draft *draft, int arg, int a) {
    bool moves_in_cluster = false;
    FOR_EACH_TILE_AXIS (other)
        moves_in_cluster |= draft->tile.axes[other].cluster > 1 && draft->axes[other].strides[arg];
    int blocks = a < OPGEN_TILE_RANK && moves_in_cluster ? draft->tile.axes[a].cluster : 1;
    return draft->axes[a].strides[arg] ? 1 : draft->axes[a].clusters * blocks;
}

int64_t opgen_count_parts(const Draft *draft, int arg) {
    int64_t parts = 1;
    for (int a = 0; a < draft->rank; a++)
        parts *= parts_along(draft, arg, a);
    return parts;
}

static opgen_tile_array describe_partial(const Draft *draft, int arg, int64_t *strides) {
    int64_t size = items_of(draft->plan, arg);
    int interleaved = is_among(draft->plan->op->small, arg) ? (int)size : 0;
    for (int a = 0; a < draft->rank; a++)
        if (strides[a] != 0)
            strides[a] = size, size *= draft->axes[a].extent;
    opgen_tile_array array =
        describe(draft, strides, (uint64_t)size, total_size(draft->plan, arg), interleaved);
    for (int a = 0; a < draft->rank; a++)
        if (strides[a] == 0)
            strides[a] = size, size *= parts_along(draft, arg, a);
    array.use = OPGEN_USE_PARTIAL;
    return array;
}

// ---- All of them --------------------------------------------------------------------------------

// Weights that would crowd the row out of the registers.
static bool loads_late(const Draft *draft, int arg) {
    const opgen_plan *plan = draft->plan;
    int64_t threads = larger(threads_of(&draft->tile), 256);
    return has_extent(plan->op, arg, OPGEN_EXTENT_COLUMN) && !is_among(plan->op->small, arg) &&
           draft->tile.loop_axis == OPGEN_NO_AXIS &&
           (draft->size > tuned(plan)->early_column_size || draft->tile.min_blocks) &&
           opgen_count_held(draft, arg) * size_of(plan, arg) * threads >
               tuned(plan)->early_column_bytes;
}

static opgen_tile_array describe_argument(const Draft *draft, int arg, int64_t *strides) {
    const opgen_plan *plan = draft->plan;
    for (int a = 0; a < draft->rank; a++)
        strides[a] = is_present(draft, arg) ? draft->axes[a].strides[arg] : 0;
    if (!is_present(draft, arg))
        return (opgen_tile_array){.access = 1,
                                  .use = is_walked(plan->op, arg) ? OPGEN_USE_ABSENT : 0};
    // An `inout row` too, since all that read the old value take part in its reduction.
    bool is_folded = is_among(draft->folds, arg);
    if (is_folded && (opgen_count_parts(draft, arg) > 1 || is_shared_by_batch(plan, arg)))
        return describe_partial(draft, arg, strides);
    int64_t size = size_of(plan, arg);
    int interleaved = interleaved_items(draft, arg);
    uint64_t start = plan->operands[arg].natural >> log2_up(size);
    for (int axis = 0; is_among(plan->op->small, arg) && !interleaved && axis < OPGEN_INNER_RANK;
         axis++)
        start |= plan->layout->inner[arg].stride[axis];
    opgen_tile_array array = describe(draft, strides, start, size, interleaved);
    array.use = (int16_t)(is_folded                ? OPGEN_USE_FOLDED
                          : loads_late(draft, arg) ? OPGEN_USE_LATE
                                                   : OPGEN_USE_PLAIN);
    return array;
}

static opgen_tile_array describe_position(const Draft *draft, int64_t *strides) {
    const opgen_plan *plan = draft->plan;
    for (int a = 0; a < draft->rank; a++)
        strides[a] = plan->op->uses_position ? draft->axes[a].strides[OPGEN_POSITION] : 0;
    opgen_tile_array array =
        describe(draft, strides, plan->layout ? plan->layout->first_position : 0, 1, 0);
    array.access =
        (int16_t)(array.contiguous == 0 && !spans_rows(draft, strides) ? array.access : 1);
    return array;
}

static void describe_numbers(Draft *draft, Strides *strides) {
    opgen_tile_array *arrays = draft->tile.arrays;
    bool counts_rows = draft->plan->op->uses_row_index || draft->tile.pass != OPGEN_ALL_PASSES;
    int64_t splits = 1;
    for (int a = 0; a < draft->rank; a++) {
        const Axis *axis = &draft->axes[a];
        strides[OPGEN_TILE_ROW][a] = counts_rows ? axis->row_stride : 0;
        strides[OPGEN_TILE_SPLIT][a] = axis->is_folded ? splits : 0;
        splits *= axis->is_folded ? axis->clusters : 1;
    }
    arrays[OPGEN_TILE_POSITION] = describe_position(draft, strides[OPGEN_TILE_POSITION]);
    arrays[OPGEN_TILE_ROW] = describe(draft, strides[OPGEN_TILE_ROW], 1, 1, 0);
    arrays[OPGEN_TILE_SPLIT] = (opgen_tile_array){0, OPGEN_NO_AXIS, 1, OPGEN_USE_PARTIAL, 0};
}

void opgen_describe_arrays(Draft *draft, Strides *strides) {
    int count = draft->plan->op->arg_count;
    draft->tile.columns = (int16_t)(OPGEN_TILE_ARGUMENTS + count);
    describe_numbers(draft, strides);
    for (int arg = 0; arg < count; arg++)
        draft->tile.arrays[OPGEN_TILE_ARGUMENTS + arg] =
            describe_argument(draft, arg, strides[OPGEN_TILE_ARGUMENTS + arg]);
}
