// The steps from a call to a launch. They are pure C, and use no heap and no CUDA.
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

// tensor.c: whether a tensor makes sense, and is on the queue's device.
opgen_status check_tensor(const opgen_queue *queue, const opgen_op *op, int arg,
                          const opgen_tensor *tensor);

// instance.c: which of the operator's types a list of arguments asks for.
opgen_status choose_instance(const opgen_op *op, const opgen_arg *args, opgen_type named,
                             int *instance);

// scalar.c
opgen_status bind_scalar(const opgen_op *op, int arg, opgen_type type, const opgen_arg *given,
                         opgen_operand *operand);

// bind.c: checked arguments to a plan's operands and size.
opgen_status bind_arguments(opgen_plan *plan, const opgen_arg *args, opgen_operand *operands);

// memory.c: pointers, sizes and overlaps.
opgen_status check_memory(const opgen_plan *plan);

// run.c
opgen_status check_queue(const opgen_queue *queue, const opgen_operator *op);
opgen_status run_plan(const opgen_plan *plan, int instance);
