// The steps from a call to a launch. They are pure C, and use no CUDA. A static link
// shows their names to the whole program, and so they have the prefix.
#pragma once

#include "refuse.h"

#include <opgen/tables.h>

static inline opgen_role role_of(const opgen_op *op, int arg) {
    return op->args[arg].role;
}

static inline bool has_trait(const opgen_op *op, unsigned trait) {
    return opgen_kinds[op->kind].traits & trait;
}

static inline bool folds(const opgen_op *op) {
    return has_trait(op, OPGEN_FOLDS_AXES);
}

static inline bool has_extent(const opgen_op *op, int arg, opgen_extent extent) {
    return op->extents[arg] == extent;
}

// An array that moves with the call's axes, or with some of them.
static inline bool moves_with_axes(opgen_extent extent) {
    return extent == OPGEN_EXTENT_ELEMENT || extent == OPGEN_EXTENT_ROW ||
           extent == OPGEN_EXTENT_COLUMN || extent == OPGEN_EXTENT_SORTED;
}

static inline bool is_walked(const opgen_op *op, int arg) {
    return moves_with_axes(op->extents[arg]);
}

static inline bool is_written(const opgen_op *op, int arg) {
    return opgen_roles[role_of(op, arg)].is_written;
}

static inline bool is_among(uint32_t arguments, int arg) {
    return arguments >> arg & 1;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH_BIT(arg, bits)                                                                    \
    for (uint32_t left = (bits), arg; left && (arg = __builtin_ctz(left), true); left &= left - 1)
// NOLINTEND(bugprone-macro-parentheses)

// The values of a small array, or else one.
static inline int64_t items_of(const opgen_plan *plan, int arg) {
    return is_among(plan->op->small, arg) ? plan->layout->inner[arg].count : 1;
}

// By which its shape lines up with the whole's. For a `folded`, its extent is that of its values.
static inline opgen_extent extent_of_shape(const opgen_op *op, int arg) {
    return !is_among(op->folded, arg)         ? op->extents[arg]
           : op->like[arg] == OPGEN_LIKE_NONE ? OPGEN_EXTENT_SINGLE
                                              : op->extents[op->like[arg]];
}

// The first argument that is written and has that extent, or -1.
static inline int output_with(const opgen_op *op, opgen_extent extent) {
    for (int arg = 0; arg < op->arg_count; arg++)
        if (is_written(op, arg) && has_extent(op, arg, extent))
            return arg;
    return -1;
}

// In bytes, of one element.
static inline int64_t size_of(const opgen_plan *plan, int arg) {
    return opgen_size_at(plan->op, plan->types + arg);
}

static inline const char *name_at(const opgen_op *op, const opgen_type *type) {
    const opgen_struct *layout = opgen_struct_at(op, type);
    return layout ? layout->name : opgen_type_name(*type);
}

static inline bool is_forced(const opgen_plan *plan, unsigned variant) {
    return opgen_queue_device(plan->queue)->forced & variant;
}

// A REDUCE of nothing still stores its identity, as does a folded output. A column's sum over no
// rows is zero, and so is a count of nothing.
static inline bool has_work(const opgen_plan *plan) {
    if (plan->folds)
        return true;
    if (plan->layout && plan->layout->kept.size == 0 &&
        output_with(plan->op, OPGEN_EXTENT_COLUMN) < 0 && !has_trait(plan->op, OPGEN_COMPACTS))
        return false;
    return plan->n > 0 || has_trait(plan->op, OPGEN_RUNS_WHEN_EMPTY);
}

static inline int64_t segments_between(int64_t offsets) {
    return offsets > 0 ? offsets - 1 : 0;
}

static inline int64_t magnitude(int64_t x) {
    return x < 0 ? -x : x;
}

static inline int log2_up(int64_t x) {
    return x <= 1 ? 0 : 64 - __builtin_clzll(x - 1);
}

// What all the lists of one opgen_call have in common.
typedef struct {
    opgen_queue *queue; // NULL if the call is only described
    const opgen_op *op;
    opgen_options options;
} Call;

// A checked tensor, with its strides spelt out. That of an axis with one element is zero.
typedef struct {
    opgen_type type;
    bool is_contiguous;
    int rank;
    int64_t size;
    const int64_t *shape;
    int64_t strides[OPGEN_MAX_RANK];
    int64_t below, above; // bytes that it reaches on each side of its address
} View;

// The shape that a list's arrays broadcast to.
typedef struct {
    int rank;
    int64_t shape[OPGEN_MAX_RANK];
    unsigned folded; // a bit for each axis that is reduced or scanned
    int64_t stored;  // along those, by a SORT
} Frame;

// The axes along which an array of that extent moves, with a bit for each.
static inline unsigned axes_of(opgen_extent extent, const Frame *frame) {
    unsigned all = (1U << frame->rank) - 1;
    return extent == OPGEN_EXTENT_ROW      ? all & ~frame->folded
           : extent == OPGEN_EXTENT_COLUMN ? frame->folded
                                           : all;
}

// One list of arguments, on its way to a launch.
typedef struct {
    opgen_plan plan;
    int instance;
    opgen_operand operands[OPGEN_MAX_ARGS];
    View views[OPGEN_MAX_ARGS];
    opgen_layout layout;
} Planned;

// tensor.c: whether a tensor makes sense, and is on the queue's device.
opgen_status opgen_view_tensor(const Call *call, int arg, const opgen_tensor *tensor, View *view);
opgen_status opgen_check_shape(const opgen_op *op, int arg, const opgen_tensor *tensor);
bool opgen_is_countable(const int64_t *shape, int rank);
opgen_status opgen_check_count(const opgen_op *op, int64_t n);

// instance.c: which of the operator's instances a list of arguments asks for.
opgen_status opgen_choose_instance(const opgen_op *op, const opgen_arg *args, const View *views,
                                   opgen_type named, int *instance);

// structs.c: `type` is as for opgen_struct_at(). The first two do nothing unless it is a struct.
opgen_status opgen_view_as_structs(const opgen_op *op, int arg, const opgen_type *type, View *view);
opgen_status opgen_add_axis_of_bytes(const opgen_op *op, int arg, const opgen_type *type,
                                     opgen_result *result);
bool opgen_takes_a_struct(const opgen_op *op, int arg);

// sizes.c. The first binds just the scalars that the others read.
opgen_status opgen_bind_sizes(const opgen_op *op, const opgen_type *types, const opgen_arg *args,
                              opgen_operand *operands);
// They are dense, until a view gives up its last axes to them.
opgen_status opgen_find_inner_axes(const opgen_op *op, int arg, const opgen_operand *operands,
                                   opgen_inner_axes *inner);
opgen_status opgen_take_inner_axes(const opgen_op *op, int arg, View *view,
                                   opgen_inner_axes *inner);
void opgen_make_dense(opgen_inner_axes *inner);
opgen_status opgen_check_inner_rank(const opgen_op *op, int rank);
opgen_status opgen_check_stored(const opgen_op *op, const opgen_operand *operands, int64_t n);

// scalar.c
opgen_status opgen_bind_scalar(const opgen_op *op, int arg, opgen_type type, const opgen_arg *given,
                               opgen_operand *operand);

// broadcast.c
opgen_status opgen_find_frame(const Call *call, const View *views, const opgen_operand *operands,
                              uint32_t absent, Frame *frame);
// The outputs that fold in a call of that shape.
uint32_t opgen_find_folds(const opgen_op *op, const View *views, uint32_t absent,
                          const Frame *frame);
bool opgen_have_same_shape(const View *a, const View *b);
opgen_status opgen_find_result_shapes(const Call *call, const View *views,
                                      const opgen_operand *operands, bool keeps_axes,
                                      opgen_result *results);

// memory.c: pointers, sizes and overlaps. With no `views`, the arrays are those of a typed call.
opgen_status opgen_check_memory(const opgen_plan *plan, const View *views);

// overlap.c: false only where it is proved. `distance` is from a's address to b's, in bytes.
bool opgen_may_overlap(const View *a, int64_t a_size, const View *b, int64_t b_size,
                       int64_t distance);
bool opgen_may_overlap_itself(const View *view);

// layout.c: sets the plan's n and, unless the arrays are contiguous, its layout.
void opgen_lay_out(Planned *planned, const Frame *frame);

// That of a typed call, which has one row unless its kind maps rows. Its inner axes are set.
void opgen_lay_out_typed(const opgen_plan *plan, int64_t rows, opgen_layout *layout);

// The plan's arrays as seen from the far end of its one folded axis.
const opgen_plan *opgen_reversed(const opgen_plan *plan, Planned *buffer);

// bind.c: whether it is a gradient that is NULL; and then all of the above, for one list.
bool opgen_is_absent(const opgen_op *op, int arg, const opgen_arg *given);
opgen_status opgen_plan_list(const Call *call, const opgen_arg *args, Planned *planned);
opgen_status opgen_describe_list(const Call *call, const opgen_arg *args, bool keeps_axes,
                                 int *instance, opgen_result *results);

// choice.c: which row of `choices` has the plan's values.
opgen_status opgen_choose(const opgen_plan *plan, const opgen_choice *choices, int count, int *row);

// batch_overlap.c
opgen_status opgen_check_batch_overlap(const Call *call, const opgen_arg *lists);

// batch.c
opgen_status opgen_run_batch(const Call *call, const opgen_arg *lists);

// run.c
opgen_status opgen_check_queue(const opgen_queue *queue, const opgen_op *op);
opgen_status opgen_check_rows(const opgen_plan *plan);
opgen_status opgen_check_launcher(const opgen_plan *plan, int instance);
opgen_status opgen_run_plan(const opgen_plan *plan, int instance);
