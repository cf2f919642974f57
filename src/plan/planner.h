// The steps from a call to a launch. They are pure C, and use no heap and no CUDA. A static
// link shows their names to the whole program, and so they have the prefix.
#pragma once

#include "refuse.h"

static inline opgen_role role_of(const opgen_op *op, int arg) {
    return op->args[arg].role;
}

// An array that is seen one element at a time.
static inline bool is_elementwise(opgen_role role) {
    return role == OPGEN_IN || role == OPGEN_OUT || role == OPGEN_INOUT;
}

static inline bool is_written(opgen_role role) {
    return role == OPGEN_OUT || role == OPGEN_INOUT || role == OPGEN_TARGET;
}

static inline bool is_pointer(opgen_role role) {
    return role == OPGEN_POINTER || role == OPGEN_CONST_POINTER;
}

static inline bool folds(const opgen_op *op) {
    return op->kind == OPGEN_REDUCE || op->kind == OPGEN_SCAN;
}

static inline const opgen_operator *operator_of(const opgen_op *op) {
    return (const opgen_operator *)op;
}

static inline bool is_forced(const opgen_plan *plan, unsigned variant) {
    return opgen_queue_device(plan->queue)->forced & variant;
}

static inline int64_t magnitude(int64_t x) {
    return x < 0 ? -x : x;
}

// What all the lists of one opgen_call have in common.
typedef struct {
    opgen_queue *queue;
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
} Frame;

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
bool opgen_is_countable(const int64_t *shape, int rank);

// instance.c: which of the operator's types a list of arguments asks for.
opgen_status opgen_choose_instance(const opgen_op *op, const opgen_arg *args, const View *views,
                                   opgen_type named, int *instance);

// scalar.c
opgen_status opgen_bind_scalar(const opgen_op *op, int arg, opgen_type type, const opgen_arg *given,
                               opgen_operand *operand);

// broadcast.c
opgen_status opgen_find_frame(const Call *call, const View *views, Frame *frame);
opgen_status opgen_find_result_shape(const Call *call, const View *views, bool keeps_axes,
                                     opgen_result *result);

// memory.c: pointers, sizes and overlaps. With no `views`, the arrays are those of a typed call.
opgen_status opgen_check_memory(const opgen_plan *plan, const View *views);

// overlap.c: false only where it is proved. `distance` is from a's address to b's, in bytes.
bool opgen_may_overlap(const View *a, int64_t a_size, const View *b, int64_t b_size,
                       int64_t distance);
bool opgen_may_overlap_itself(const View *view);

// layout.c: sets the plan's n and, unless the arrays are contiguous, its layout.
void opgen_lay_out(Planned *planned, const Frame *frame);

// bind.c: all of the above, for one list.
opgen_status opgen_plan_list(const Call *call, const opgen_arg *args, Planned *planned);
opgen_status opgen_infer_list(const Call *call, const opgen_arg *args, bool keeps_axes,
                              opgen_result *result);

// batch.c
opgen_status opgen_run_batch(const Call *call, const opgen_arg *lists);

// run.c
opgen_status opgen_check_queue(const opgen_queue *queue, const opgen_op *op);
bool opgen_has_work(const opgen_plan *plan);
opgen_status opgen_run_plan(const opgen_plan *plan, int instance);
