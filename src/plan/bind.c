// One list of a caller's arguments to a plan.
#include "planner.h"

#include <inttypes.h>
#include <string.h>

// A tensor of its bytes on the host says how many there are, and a pointer does not.
static opgen_status check_opaque(const opgen_op *op, int arg, const opgen_arg *given, View *view) {
    const opgen_tensor *bytes = given->kind == OPGEN_ARG_TENSOR ? given->value.tensor : NULL;
    view->type = OPGEN_NO_TYPE;
    if (given->kind == OPGEN_ARG_POINTER ||
        (bytes && bytes->device.device_type == OPGEN_DLPACK_CPU && bytes->ndim == 1 &&
         bytes->shape && bytes->shape[0] >= 0 && opgen_tensor_type(bytes) == OPGEN_U8 &&
         (!bytes->strides || bytes->strides[0] == 1)))
        return OPGEN_OK;
    return opgen_refuse(OPGEN_ERROR_TYPE, op, arg, "must be a pointer, or a row of u8 on the host");
}

static opgen_operand opaque_operand(const opgen_arg *given) {
    if (given->kind == OPGEN_ARG_POINTER)
        return (opgen_operand){.data = given->value.pointer, .size = -1};
    const opgen_tensor *bytes = given->value.tensor;
    return (opgen_operand){.natural = bytes->data ? (uintptr_t)bytes->data + bytes->byte_offset : 0,
                           .size = bytes->shape[0]};
}

static opgen_status bind_struct(const opgen_op *op, int arg, const opgen_struct *layout,
                                const opgen_arg *given, opgen_operand *operand) {
    bool is_bytes = given->kind == OPGEN_ARG_POINTER || given->kind == OPGEN_ARG_TENSOR;
    if (is_bytes)
        *operand = opaque_operand(given);
    if (is_bytes && (operand->size < 0 || operand->size == (int64_t)layout->size))
        return OPGEN_OK;
    return opgen_refuse(OPGEN_ERROR_TYPE, op, arg, "must be the %zu bytes of a %s", layout->size,
                        layout->name);
}

bool opgen_is_absent(const opgen_op *op, int arg, const opgen_arg *given) {
    return is_among(op->gradients, arg) && !given->value.pointer &&
           (given->kind == OPGEN_ARG_POINTER || given->kind == OPGEN_ARG_TENSOR);
}

static opgen_status check_argument(const Call *call, int arg, const opgen_arg *given, View *view) {
    const opgen_op *op = call->op;
    if (opgen_is_absent(op, arg, given)) {
        *view = (View){.size = 1};
        return OPGEN_OK;
    }
    if (role_of(op, arg) == OPGEN_OPAQUE)
        return check_opaque(op, arg, given, view);
    bool takes_pointer = has_extent(op, arg, OPGEN_EXTENT_UNKNOWN);
    bool is_number = given->kind == OPGEN_ARG_FLOAT || given->kind == OPGEN_ARG_INT ||
                     given->kind == OPGEN_ARG_UINT || given->kind == OPGEN_ARG_COMPLEX;
    if (has_extent(op, arg, OPGEN_EXTENT_NONE))
        return is_number ? OPGEN_OK
               : opgen_takes_a_struct(op, arg)
                   ? check_opaque(op, arg, given, view)
                   : opgen_refuse(OPGEN_ERROR_TYPE, op, arg, "must be a number");
    if (given->kind == OPGEN_ARG_POINTER && takes_pointer)
        return OPGEN_OK;
    if (given->kind != OPGEN_ARG_TENSOR)
        return opgen_refuse(OPGEN_ERROR_TYPE, op, arg, "must be a tensor%s",
                            takes_pointer ? " or a pointer" : "");
    return opgen_view_tensor(call, arg, given->value.tensor, view);
}

static opgen_status bind_tensor(const opgen_op *op, int arg, const opgen_tensor *tensor,
                                const View *view, opgen_operand *operand) {
    opgen_extent extent = op->extents[arg];
    bool is_indexed = extent == OPGEN_EXTENT_WHOLE || extent == OPGEN_EXTENT_SEGMENT;
    if ((is_indexed && view->rank != 1) || (extent == OPGEN_EXTENT_SINGLE && view->size != 1))
        return opgen_refuse(OPGEN_ERROR_VALUE, op, arg, "must have one %s, and its shape is %s",
                            is_indexed ? "axis" : "element",
                            opgen_tuple_phrase(view->shape, view->rank).text);
    if ((extent == OPGEN_EXTENT_UNKNOWN || extent == OPGEN_EXTENT_FRONT) && !view->is_contiguous)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, arg,
                            "must be contiguous, and has shape %s with strides %s",
                            opgen_tuple_phrase(view->shape, view->rank).text,
                            opgen_tuple_phrase(tensor->strides, view->rank).text);
    operand->natural = tensor->data ? (uintptr_t)tensor->data + tensor->byte_offset : 0;
    operand->size = view->size;
    operand->stride = is_indexed ? view->strides[0] : 0;
    return OPGEN_OK;
}

static opgen_status bind_argument(Planned *planned, int arg, const opgen_arg *given) {
    const opgen_op *op = planned->plan.op;
    opgen_operand *operand = &planned->operands[arg];
    if (role_of(op, arg) == OPGEN_OPAQUE) {
        *operand = opaque_operand(given);
        return OPGEN_OK;
    }
    if (opgen_is_absent(op, arg, given)) {
        *operand = (opgen_operand){0};
        planned->plan.absent |= 1U << arg;
        return OPGEN_OK;
    }
    const opgen_type *type = planned->plan.types + arg;
    if (has_extent(op, arg, OPGEN_EXTENT_NONE))
        return *type == OPGEN_STRUCT
                   ? bind_struct(op, arg, opgen_struct_at(op, type), given, operand)
                   : opgen_bind_scalar(op, arg, *type, given, operand);
    if (given->kind == OPGEN_ARG_TENSOR) {
        TRY(opgen_view_as_structs(op, arg, type, &planned->views[arg]));
        return bind_tensor(op, arg, given->value.tensor, &planned->views[arg], operand);
    }
    operand->data = given->value.pointer;
    return OPGEN_OK;
}

// Where nothing is folded, arrays that are contiguous and alike need no layout. Returns one, or
// NULL. Such calls are the commonest, and often so small that planning would show.
static const View *plain_array(const Planned *planned) {
    const opgen_op *op = planned->plan.op;
    const View *first = NULL;
    for (int arg = 0; arg < op->arg_count; arg++) {
        const View *view = &planned->views[arg];
        if (!is_walked(op, arg))
            continue;
        if (!view->is_contiguous || (first && !opgen_have_same_shape(first, view)))
            return NULL;
        first = view;
    }
    bool needs_layout = folds(op) || op->always_folds || op->small;
    return needs_layout || is_forced(&planned->plan, OPGEN_FORCE_LAYOUT) ? NULL : first;
}

static opgen_status check_room(const Planned *planned) {
    const opgen_op *op = planned->plan.op;
    for (int arg = 0; has_trait(op, OPGEN_COMPACTS) && arg < op->arg_count; arg++)
        if (has_extent(op, arg, OPGEN_EXTENT_FRONT) && planned->views[arg].size < planned->plan.n)
            return opgen_refuse(OPGEN_ERROR_VALUE, op, arg,
                                "has room for %" PRId64 " elements, and all %" PRId64
                                " might be kept",
                                planned->views[arg].size, planned->plan.n);
    return OPGEN_OK;
}

// `whole` has the views as the caller gave them.
static opgen_status plan_layout(const Call *call, Planned *planned, const View *whole) {
    const opgen_op *op = call->op;
    Frame frame;
    TRY(opgen_find_frame(call, planned->views, planned->operands, planned->plan.absent, &frame));
    planned->plan.folds =
        op->foldable ? opgen_find_folds(op, planned->views, planned->plan.absent, &frame) : 0;
    TRY(opgen_check_memory(&planned->plan, whole));
    opgen_lay_out(planned, &frame);
    TRY(check_room(planned));
    return opgen_check_rows(&planned->plan);
}

// Out of line, so that most calls do not have its stack.
__attribute__((noinline)) static opgen_status plan_small_arrays(const Call *call,
                                                                Planned *planned) {
    const opgen_op *op = call->op;
    View whole[OPGEN_MAX_ARGS];
    memcpy(whole, planned->views, op->arg_count * sizeof *whole);
    FOR_EACH_BIT (arg, op->small) {
        opgen_inner_axes *inner = &planned->layout.inner[arg];
        TRY(opgen_find_inner_axes(op, (int)arg, planned->operands, inner));
        if (!is_among(planned->plan.absent, (int)arg))
            TRY(opgen_take_inner_axes(op, (int)arg, &planned->views[arg], inner));
    }
    return plan_layout(call, planned, whole);
}

opgen_status opgen_plan_list(const Call *call, const opgen_arg *args, Planned *planned) {
    const opgen_op *op = call->op;
    for (int arg = 0; arg < op->arg_count; arg++)
        TRY(check_argument(call, arg, &args[arg], &planned->views[arg]));
    TRY(opgen_choose_instance(op, args, planned->views, call->options.type, &planned->instance));
    planned->plan = (opgen_plan){.queue = call->queue,
                                 .op = op,
                                 .types = opgen_type_row(op, planned->instance) + 1,
                                 .operands = planned->operands,
                                 .count = 1};
    for (int arg = 0; arg < op->arg_count; arg++)
        TRY(bind_argument(planned, arg, &args[arg]));
    if (has_trait(op, OPGEN_IS_OPAQUE))
        return OPGEN_OK;

    const View *plain = plain_array(planned);
    if (plain) {
        planned->plan.n = plain->size;
        TRY(check_room(planned));
        return opgen_check_memory(&planned->plan, planned->views);
    }
    return op->small ? plan_small_arrays(call, planned)
                     : plan_layout(call, planned, planned->views);
}

// Of an `out` that is not there. With no shape it has none, which broadcasts with anything.
static opgen_status view_shape(const opgen_op *op, int arg, const opgen_tensor *shaped,
                               View *view) {
    view->rank = shaped ? shaped->ndim : 0;
    view->shape = shaped ? shaped->shape : NULL;
    return shaped ? opgen_check_shape(op, arg, shaped) : OPGEN_OK;
}

opgen_status opgen_describe_list(const Call *call, const opgen_arg *args, bool keeps_axes,
                                 int *instance, opgen_result *results) {
    const opgen_op *op = call->op;
    View views[OPGEN_MAX_ARGS];
    for (int arg = 0; arg < op->arg_count; arg++)
        if (role_of(op, arg) == OPGEN_OUT && !args[arg].kind)
            TRY(view_shape(op, arg, args[arg].value.tensor, &views[arg]));
        else
            TRY(check_argument(call, arg, &args[arg], &views[arg]));
    TRY(opgen_choose_instance(op, args, views, call->options.type, instance));
    const opgen_type *types = opgen_type_row(op, *instance) + 1;
    opgen_operand operands[OPGEN_MAX_ARGS];
    opgen_inner_axes inner[OPGEN_MAX_ARGS] = {0};
    TRY(opgen_bind_sizes(op, types, args, operands));
    FOR_EACH_BIT (arg, op->small)
        TRY(opgen_find_inner_axes(op, (int)arg, operands, &inner[arg]));
    for (int arg = 0; arg < op->arg_count; arg++)
        if (args[arg].kind == OPGEN_ARG_TENSOR && args[arg].value.tensor &&
            !has_extent(op, arg, OPGEN_EXTENT_NONE))
            TRY(is_among(op->small, arg)
                    ? opgen_take_inner_axes(op, arg, &views[arg], &inner[arg])
                    : opgen_view_as_structs(op, arg, types + arg, &views[arg]));
    TRY(opgen_find_result_shapes(call, views, operands, keeps_axes, results));
    for (int arg = 0; arg < op->arg_count; arg++)
        if (role_of(op, arg) == OPGEN_OUT) {
            results->type = types[arg];
            for (int axis = 0; is_among(op->small, arg) && axis < inner[arg].rank; axis++)
                results->shape[results->rank++] = inner[arg].extent[axis];
            TRY(opgen_add_axis_of_bytes(op, arg, types + arg, results++));
        }
    return OPGEN_OK;
}
