// Puts a call's axes in the order that walks memory fastest, and merges those that it can.
#include "planner.h"

#include <string.h>

// The columns of opgen_axes.stride that are in use. Earlier ones have more say in the order.
typedef struct {
    int at[OPGEN_POSITION + 1];
    int count, arrays; // the position, where it is used, follows the arrays
} Columns;

// Written elements have the most say, and values for a whole row, which are few, the least.
static int say_of(const opgen_op *op, int arg) {
    if (has_extent(op, arg, OPGEN_EXTENT_ELEMENT))
        return is_written(op, arg) ? 3 : 2;
    return is_walked(op, arg);
}

static Columns columns_of(const opgen_op *op) {
    Columns columns;
    columns.count = 0;
    for (int say = 3; say > 0; say--)
        for (int arg = 0; arg < op->arg_count; arg++)
            if (say_of(op, arg) == say)
                columns.at[columns.count++] = arg;
    columns.arrays = columns.count;
    if (op->uses_position)
        columns.at[columns.count++] = OPGEN_POSITION;
    return columns;
}

static int64_t stride_in_frame(const Planned *planned, const Frame *frame, int arg, int axis) {
    const View *view = &planned->views[arg];
    int from_end = frame->rank - 1 - axis;
    opgen_extent extent = extent_of_shape(planned->plan.op, arg);
    unsigned own = axes_of(extent, frame);
    if (extent == OPGEN_EXTENT_SINGLE || !(own >> axis & 1))
        return 0;
    if (view->rank < frame->rank)
        from_end = __builtin_popcount(own >> axis) - 1;
    return from_end < view->rank ? view->strides[view->rank - 1 - from_end] : 0;
}

// Leaves out the axes of one element.
static void gather_axes(const Planned *planned, const Frame *frame, const Columns *columns,
                        bool folded, opgen_axes *axes) {
    bool has_positions = folded == folds(planned->plan.op);
    axes->rank = 0;
    axes->size = 1;
    for (int axis = frame->rank - 1; axis >= 0; axis--) {
        if ((frame->folded >> axis & 1) != folded || frame->shape[axis] == 1)
            continue;
        int64_t *strides = axes->stride[axes->rank];
        for (int c = 0; c < columns->arrays; c++)
            strides[columns->at[c]] = stride_in_frame(planned, frame, columns->at[c], axis);
        strides[OPGEN_POSITION] = has_positions ? axes->size : 0;
        axes->extent[axes->rank++] = frame->shape[axis];
        axes->size *= frame->shape[axis];
    }
}

static bool runs_backwards(const int64_t *strides, const Columns *columns) {
    for (int c = 0; c < columns->arrays; c++)
        if (strides[columns->at[c]] != 0)
            return strides[columns->at[c]] < 0;
    return false;
}

// Starts every array at the axis's other end.
static void reverse_axis(Planned *planned, const Columns *columns, opgen_axes *axes, int axis) {
    for (int c = 0; c < columns->count; c++) {
        int column = columns->at[c];
        int64_t *stride = &axes->stride[axis][column], last = *stride * (axes->extent[axis] - 1);
        if (column == OPGEN_POSITION)
            planned->layout.first_position += last;
        else
            planned->operands[column].natural += last * size_of(&planned->plan, column);
        *stride = -*stride;
    }
}

static bool belongs_inside(const opgen_axes *axes, const Columns *columns, int axis, int other) {
    for (int c = 0; c < columns->arrays; c++) {
        int64_t own = magnitude(axes->stride[axis][columns->at[c]]);
        int64_t others = magnitude(axes->stride[other][columns->at[c]]);
        if (own != 0 && others != 0 && own != others)
            return own < others;
    }
    return false;
}

static void swap(int64_t *a, int64_t *b) {
    int64_t old_a = *a;
    *a = *b;
    *b = old_a;
}

static void swap_axes(opgen_axes *axes, const Columns *columns, int a, int b) {
    swap(&axes->extent[a], &axes->extent[b]);
    for (int c = 0; c < columns->count; c++)
        swap(&axes->stride[a][columns->at[c]], &axes->stride[b][columns->at[c]]);
}

static void order_axes(Planned *planned, const Columns *columns, opgen_axes *axes) {
    for (int axis = 0; axis < axes->rank; axis++) {
        if (runs_backwards(axes->stride[axis], columns))
            reverse_axis(planned, columns, axes, axis);
        for (int at = axis; at > 0 && belongs_inside(axes, columns, at, at - 1); at--)
            swap_axes(axes, columns, at, at - 1);
    }
}

static bool continues(const opgen_axes *axes, const Columns *columns, int inner, int outer) {
    for (int c = 0; c < columns->count; c++)
        if (axes->stride[outer][columns->at[c]] !=
            axes->stride[inner][columns->at[c]] * axes->extent[inner])
            return false;
    return true;
}

static void make_single_axis(opgen_axes *axes, int64_t size, int64_t stride) {
    axes->rank = 1;
    axes->size = axes->extent[0] = size;
    for (int column = 0; column <= OPGEN_POSITION; column++)
        axes->stride[0][column] = stride;
}

// Even with no elements, an output that folds needs its strides.
static void merge_axes(opgen_axes *axes, const Columns *columns, bool has_folds) {
    if (axes->size == 1 || (axes->size == 0 && !has_folds)) {
        make_single_axis(axes, axes->size, 0);
        return;
    }
    int last = 0;
    for (int axis = 1; axis < axes->rank; axis++) {
        if (continues(axes, columns, last, axis))
            axes->extent[last] *= axes->extent[axis];
        else
            swap_axes(axes, columns, ++last, axis);
    }
    axes->rank = last + 1;
}

static bool is_one_run(const opgen_op *op, const opgen_axes *axes, const Columns *columns) {
    for (int c = 0; c < columns->count && axes->size > 1; c++) {
        int column = columns->at[c];
        bool is_result = column != OPGEN_POSITION && has_extent(op, column, OPGEN_EXTENT_ROW);
        if (!is_result && axes->stride[0][column] != 1)
            return false;
    }
    return axes->rank == 1;
}

// Finds inputs that a MAP should read through tiles, and makes their contiguous axis axis 1.
static void find_transposed(Planned *planned, const Columns *columns) {
    opgen_axes *axes = &planned->layout.kept;
    for (int axis = 1; axis < axes->rank && !planned->layout.transposed; axis++) {
        for (int c = 0; c < columns->arrays; c++) {
            int arg = columns->at[c];
            if (role_of(planned->plan.op, arg) != OPGEN_OUT &&
                magnitude(axes->stride[0][arg]) > 1 && magnitude(axes->stride[axis][arg]) == 1)
                planned->layout.transposed |= (uint32_t)(1ULL << arg);
        }
        if (planned->layout.transposed)
            swap_axes(axes, columns, 1, axis);
    }
}

void opgen_lay_out(Planned *planned, const Frame *frame) {
    const opgen_op *op = planned->plan.op;
    opgen_layout *layout = &planned->layout;
    opgen_axes *kept = &layout->kept, *folded = &layout->folded;
    Columns columns = columns_of(op);
    layout->first_position = layout->transposed = 0;
    gather_axes(planned, frame, &columns, false, kept);
    gather_axes(planned, frame, &columns, true, folded);
    bool maps_rows = has_trait(op, OPGEN_MAPS_ROWS); // whose kernels count `i` and `row_index`
    if (kept->size > 0 && !(maps_rows && op->uses_row_index) && !has_trait(op, OPGEN_COMPACTS))
        order_axes(planned, &columns, kept);
    bool keeps_order = op->is_ordered || op->is_ragged || has_trait(op, OPGEN_FOLLOWS_ONE_AXIS) ||
                       (maps_rows && op->uses_position);
    if (kept->size > 0 && folded->size > 0 && !keeps_order)
        order_axes(planned, &columns, folded);
    merge_axes(kept, &columns, planned->plan.folds);
    merge_axes(folded, &columns, planned->plan.folds);

    planned->plan.n = folds(op) ? folded->size : kept->size;
    bool is_dense = folds(op) ? kept->size == 1 && is_one_run(op, folded, &columns)
                              : is_one_run(op, kept, &columns);
    if (is_dense && !maps_rows && !(planned->plan.folds | planned->plan.absent | op->small) &&
        !is_forced(&planned->plan, OPGEN_FORCE_LAYOUT))
        return;
    planned->plan.layout = layout;
    if (has_trait(op, OPGEN_READS_TILES))
        find_transposed(planned, &columns);
}

void opgen_lay_out_typed(const opgen_plan *plan, int64_t rows, opgen_layout *layout) {
    const opgen_op *op = plan->op;
    opgen_axes *along = folds(op) ? &layout->folded : &layout->kept,
               *across = folds(op) ? &layout->kept : &layout->folded;
    layout->first_position = layout->transposed = 0;
    make_single_axis(across, rows, 0);
    make_single_axis(along, plan->n, 0);
    along->stride[0][OPGEN_POSITION] = 1;
    for (int arg = 0; arg < op->arg_count; arg++) {
        opgen_extent extent =
            is_among(plan->absent, arg) ? OPGEN_EXTENT_NONE : extent_of_shape(op, arg);
        bool is_whole = extent == OPGEN_EXTENT_ELEMENT || extent == OPGEN_EXTENT_SORTED;
        int64_t length = extent == OPGEN_EXTENT_SORTED
                             ? opgen_count_stored(op, plan->operands, plan->n)
                             : plan->n;
        int64_t items = is_among(op->small, arg) ? layout->inner[arg].count : 1;
        across->stride[0][arg] = items * (rows <= 1  ? 0
                                          : is_whole ? length
                                                     : extent == OPGEN_EXTENT_ROW);
        along->stride[0][arg] =
            items * (plan->n > 1 && (is_whole || extent == OPGEN_EXTENT_COLUMN));
    }
}

const opgen_layout *opgen_layout_of(const opgen_plan *plan, opgen_layout *buffer) {
    if (plan->layout)
        return plan->layout;
    buffer->first_position = buffer->transposed = 0;
    make_single_axis(folds(plan->op) ? &buffer->folded : &buffer->kept, plan->n, 1);
    make_single_axis(folds(plan->op) ? &buffer->kept : &buffer->folded, 1, 0);
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (has_extent(plan->op, arg, OPGEN_EXTENT_ROW))
            buffer->folded.stride[0][arg] = 0;
    return buffer;
}

const opgen_plan *opgen_reversed(const opgen_plan *plan, Planned *buffer) {
    buffer->plan = *plan;
    memcpy(buffer->operands, plan->operands, plan->op->arg_count * sizeof *plan->operands);
    if (opgen_layout_of(plan, &buffer->layout) != &buffer->layout)
        buffer->layout = *plan->layout;
    buffer->plan.operands = buffer->operands;
    buffer->plan.layout = &buffer->layout;
    Columns columns = columns_of(plan->op);
    reverse_axis(buffer, &columns, &buffer->layout.folded, 0);
    return &buffer->plan;
}

opgen_status opgen_run_reversed(const opgen_plan *plan, opgen_launcher launcher) {
    Planned buffer;
    return launcher(opgen_reversed(plan, &buffer));
}
