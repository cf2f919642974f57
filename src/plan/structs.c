// To a caller, an array of structs is one of bytes, whose last axis is their size.
#include "planner.h"

#include <inttypes.h>

bool opgen_takes_a_struct(const opgen_op *op, int arg) {
    for (int instance = 0; instance < op->type_count; instance++)
        if (opgen_type_row(op, instance)[1 + arg] == OPGEN_STRUCT)
            return true;
    return false;
}

opgen_status opgen_view_as_structs(const opgen_op *op, int arg, const opgen_type *type,
                                   View *view) {
    const opgen_struct *layout = opgen_struct_at(op, type);
    if (!layout)
        return OPGEN_OK;
    int64_t size = (int64_t)layout->size;
    int last = view->rank - 1;
    bool is_whole = view->size == 0 || size == 1 || view->strides[last] == 1;
    for (int axis = 0; axis < last; axis++)
        is_whole &= view->strides[axis] % size == 0;
    if (!is_whole)
        return opgen_refuse(
            OPGEN_ERROR_VALUE, op, arg,
            "has the strides %s, and must step by whole elements of %s, each %" PRId64
            " contiguous bytes",
            opgen_tuple_phrase(view->strides, view->rank).text, layout->name, size);
    for (int axis = 0; axis < last; axis++)
        view->strides[axis] /= size;
    view->rank = last;
    view->size /= size;
    return OPGEN_OK;
}

opgen_status opgen_add_axis_of_bytes(const opgen_op *op, int arg, const opgen_type *type,
                                     opgen_result *result) {
    const opgen_struct *layout = opgen_struct_at(op, type);
    if (layout && result->rank == OPGEN_MAX_RANK)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, arg, "would have more than %d axes",
                            OPGEN_MAX_RANK);
    if (layout)
        result->shape[result->rank++] = (int64_t)layout->size;
    return OPGEN_OK;
}
