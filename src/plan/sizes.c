// The extents that an entry gives, as constants or as scalars: those of a small array, which are
// its tensor's last axes, and a SORT's `first`.
#include "planner.h"

#include <inttypes.h>

static int64_t size_from(opgen_size size, const opgen_operand *operands) {
    return size < 0 ? operands[~size].integer : size;
}

static opgen_status bind_size(const opgen_op *op, opgen_size size, const opgen_type *types,
                              const opgen_arg *args, opgen_operand *operands) {
    int arg = (int)~size;
    return size < 0 ? opgen_bind_scalar(op, arg, types[arg], &args[arg], &operands[arg]) : OPGEN_OK;
}

opgen_status opgen_bind_sizes(const opgen_op *op, const opgen_type *types, const opgen_arg *args,
                              opgen_operand *operands) {
    FOR_EACH_BIT (arg, op->small)
        for (int axis = 0; axis < op->inner[arg].rank; axis++)
            TRY(bind_size(op, op->inner[arg].extent[axis], types, args, operands));
    return bind_size(op, op->first, types, args, operands);
}

// ---- Small arrays -------------------------------------------------------------------------------

void opgen_make_dense(opgen_inner_axes *inner) {
    inner->count = 1;
    for (int axis = inner->rank - 1; axis >= 0; inner->count *= inner->extent[axis--])
        inner->stride[axis] = inner->count;
}

opgen_status opgen_find_inner_axes(const opgen_op *op, int arg, const opgen_operand *operands,
                                   opgen_inner_axes *inner) {
    *inner = (opgen_inner_axes){.rank = op->inner[arg].rank};
    for (int axis = 0; axis < inner->rank; axis++) {
        opgen_size size = op->inner[arg].extent[axis];
        int64_t extent = inner->extent[axis] = size_from(size, operands);
        if (extent < 1 || extent > OPGEN_MOST_INNER_VALUES)
            return opgen_refuse(OPGEN_ERROR_VALUE, op, (int)~size,
                                "is %" PRId64 ", which its entry does not list", extent);
    }
    opgen_make_dense(inner);
    return OPGEN_OK;
}

opgen_status opgen_take_inner_axes(const opgen_op *op, int arg, View *view,
                                   opgen_inner_axes *inner) {
    int first = view->rank - inner->rank;
    bool fits = first >= 0;
    for (int axis = 0; fits && axis < inner->rank; axis++) {
        fits = view->shape[first + axis] == inner->extent[axis];
        inner->stride[axis] = view->strides[first + axis];
    }
    if (!fits)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, arg, "has shape %s, which must end in %s",
                            opgen_tuple_phrase(view->shape, view->rank).text,
                            opgen_tuple_phrase(inner->extent, inner->rank).text);
    view->rank = first;
    view->size /= inner->count;
    return OPGEN_OK;
}

opgen_status opgen_check_inner_rank(const opgen_op *op, int rank) {
    FOR_EACH_BIT (arg, op->small)
        if (rank + op->inner[arg].rank > OPGEN_MAX_RANK)
            return opgen_refuse(OPGEN_ERROR_VALUE, op, (int)arg, "would have more than %d axes",
                                OPGEN_MAX_RANK);
    return OPGEN_OK;
}

// ---- SORT ---------------------------------------------------------------------------------------

int64_t opgen_count_stored(const opgen_op *op, const opgen_operand *operands, int64_t n) {
    return op->has_first ? size_from(op->first, operands) : n;
}

opgen_status opgen_check_stored(const opgen_op *op, const opgen_operand *operands, int64_t n) {
    if (has_trait(op, OPGEN_SORTS) && n >= UINT32_MAX)
        return opgen_refuse(OPGEN_ERROR_UNSUPPORTED, op, WHOLE_CALL,
                            "it sorts at most 2^32 - 2 elements together, not %" PRId64, n);
    int64_t count = opgen_count_stored(op, operands, n);
    if (count < 0 || count > n)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, WHOLE_CALL,
                            "it cannot keep the first %" PRId64 " of %" PRId64 " elements", count,
                            n);
    return OPGEN_OK;
}
