// Checked tensors and numbers to the operands of a plan.
#include "planner.h"

#include <string.h>

static int64_t count_of(const opgen_tensor *tensor) {
    int64_t count = 1;
    for (int axis = 0; axis < tensor->ndim; axis++)
        count *= tensor->shape[axis];
    return count;
}

static bool is_contiguous(const opgen_tensor *tensor) {
    if (!tensor->strides || count_of(tensor) == 0)
        return true;
    int64_t dense = 1;
    for (int axis = tensor->ndim - 1; axis >= 0; dense *= tensor->shape[axis--])
        if (tensor->shape[axis] != 1 && tensor->strides[axis] != dense)
            return false;
    return true;
}

static bool same_shape(const opgen_tensor *a, const opgen_tensor *b) {
    return a->ndim == b->ndim &&
           (a->ndim == 0 || memcmp(a->shape, b->shape, a->ndim * sizeof *a->shape) == 0);
}

static opgen_status bind_tensor(const opgen_op *op, int arg, const opgen_tensor *tensor,
                                opgen_operand *operand) {
    opgen_role role = role_of(op, arg);
    operand->size = count_of(tensor);
    if ((role == OPGEN_LOOKUP && tensor->ndim != 1) ||
        (role == OPGEN_UNIFORM && operand->size != 1))
        return refuse(OPGEN_ERROR_VALUE, op, arg, "must have one %s, and its shape is %s",
                      role == OPGEN_LOOKUP ? "axis" : "element",
                      tuple_phrase(tensor->shape, tensor->ndim).text);
    if (!is_contiguous(tensor))
        return refuse(OPGEN_ERROR_UNSUPPORTED, op, arg, "is not contiguous: its strides are %s",
                      tuple_phrase(tensor->strides, tensor->ndim).text);
    operand->natural = tensor->data ? (uintptr_t)tensor->data + tensor->byte_offset : 0;
    return OPGEN_OK;
}

static opgen_status bind_size(opgen_plan *plan, const opgen_arg *args) {
    const opgen_op *op = plan->op;
    int first = -1;
    for (int arg = 0; arg < op->arg_count; arg++) {
        if (!is_elementwise(role_of(op, arg)))
            continue;
        first = first < 0 ? arg : first;
        const opgen_tensor *tensor = args[arg].value.tensor, *model = args[first].value.tensor;
        if (!same_shape(tensor, model))
            return refuse(OPGEN_ERROR_VALUE, op, arg, "has shape %s, and '%s' has %s",
                          tuple_phrase(tensor->shape, tensor->ndim).text, op->args[first].name,
                          tuple_phrase(model->shape, model->ndim).text);
        plan->n = count_of(tensor);
    }
    return OPGEN_OK;
}

opgen_status bind_arguments(opgen_plan *plan, const opgen_arg *args, opgen_operand *operands) {
    const opgen_op *op = plan->op;
    for (int arg = 0; arg < op->arg_count; arg++)
        TRY(role_of(op, arg) == OPGEN_SCALAR
                ? bind_scalar(op, arg, plan->types[arg], &args[arg], &operands[arg])
                : bind_tensor(op, arg, args[arg].value.tensor, &operands[arg]));
    plan->operands = operands;
    return bind_size(plan, args);
}
