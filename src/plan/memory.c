// Whether a plan's arrays can exist, and whether writing some could change the others.
#include "planner.h"

#include <inttypes.h>

typedef struct {
    uintptr_t address, begin, end; // the last two are equal for an empty array or a scalar
    int64_t element_size;
    const View *view; // NULL in a typed call
} Region;

static int64_t typed_count(const opgen_plan *plan, int arg) {
    int64_t rows = has_trait(plan->op, OPGEN_MAPS_ROWS) ? plan->layout->kept.size : 1;
    switch (extent_of_shape(plan->op, arg)) {
    case OPGEN_EXTENT_ELEMENT:
    case OPGEN_EXTENT_FRONT:
        return rows * plan->n;
    case OPGEN_EXTENT_SORTED:
        return rows * opgen_count_stored(plan->op, plan->operands, plan->n);
    case OPGEN_EXTENT_ROW:
        return rows;
    case OPGEN_EXTENT_COLUMN:
        return plan->n;
    case OPGEN_EXTENT_SEGMENT:
        return segments_between(plan->operands[plan->op->offsets].size);
    case OPGEN_EXTENT_SINGLE:
        return has_work(plan);
    default:
        return plan->operands[arg].size;
    }
}

static bool find_ends(Region *region, int64_t count) {
    int64_t below = region->view ? region->view->below : 0;
    int64_t above = region->view ? region->view->above : 0;
    return (region->view || !__builtin_mul_overflow(count, region->element_size, &above)) &&
           !__builtin_sub_overflow(region->address, below, &region->begin) &&
           !__builtin_add_overflow(region->address, above, &region->end);
}

// C aligns a complex number as one of its parts, and a GPU loads it whole.
static int64_t alignment_of(const opgen_plan *plan, int arg) {
    const opgen_struct *layout = opgen_struct_at(plan->op, plan->types + arg);
    bool is_in_parts = opgen_types[plan->types[arg]].class == OPGEN_CLASS_COMPLEX &&
                       opgen_queue_backend(plan->queue) == OPGEN_CPU;
    return layout ? (int64_t)layout->alignment : size_of(plan, arg) >> is_in_parts;
}

static opgen_status find_region(const opgen_plan *plan, int arg, const View *view, Region *region) {
    const opgen_op *op = plan->op;
    *region = (Region){.view = view};
    if (has_extent(op, arg, OPGEN_EXTENT_NONE) && plan->types[arg] == OPGEN_STRUCT &&
        !plan->operands[arg].data)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, arg, "is NULL");
    int64_t count = has_extent(op, arg, OPGEN_EXTENT_NONE) || is_among(plan->absent, arg) ? 0
                    : view ? view->size
                           : typed_count(plan, arg);
    if (!view && __builtin_mul_overflow(count, items_of(plan, arg), &count))
        count = INT64_MAX;
    if (count == 0)
        return OPGEN_OK;
    if (count < 0)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, arg, "has a negative size, %" PRId64, count);
    region->element_size = size_of(plan, arg);
    region->address = (uintptr_t)plan->operands[arg].data;
    if (!region->address)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, arg, "is NULL");
    if (region->address & (alignment_of(plan, arg) - 1))
        return opgen_refuse(OPGEN_ERROR_VALUE, op, arg,
                            "is not aligned to the %" PRId64 " bytes of %s",
                            alignment_of(plan, arg), name_at(op, plan->types + arg));
    if (!find_ends(region, count))
        return opgen_refuse(OPGEN_ERROR_VALUE, op, arg,
                            "cannot hold %" PRId64 " elements: they exceed the address space",
                            count);
    return OPGEN_OK;
}

// Axes with one element have no stride, so they may differ in number.
static bool same_steps(const View *a, const View *b) {
    for (int at_a = a->rank - 1, at_b = b->rank - 1; at_a >= 0 && at_b >= 0; at_a--, at_b--)
        if (a->shape[at_a] != b->shape[at_b] || a->strides[at_a] != b->strides[at_b])
            return false;
    return a->size == b->size;
}

static bool is_in_place(const opgen_op *op, uint32_t folds, const Region *regions, int written,
                        int other) {
    const Region *a = &regions[written], *b = &regions[other];
    return has_trait(op, OPGEN_WORKS_IN_PLACE) && role_of(op, other) == OPGEN_IN &&
           has_extent(op, written, OPGEN_EXTENT_ELEMENT) && !is_among(folds, written) &&
           has_extent(op, other, OPGEN_EXTENT_ELEMENT) && a->address == b->address &&
           a->element_size == b->element_size && (!a->view || same_steps(a->view, b->view));
}

static bool may_interleave_badly(const Region *a, const Region *b) {
    return !a->view || opgen_may_overlap(a->view, a->element_size, b->view, b->element_size,
                                         (int64_t)(b->address - a->address));
}

static Phrase shapes_phrase(const View *a, const View *b) {
    Phrase phrase = {""};
    if (a && b)
        opgen_add_to_phrase(&phrase, " (the shapes are %s and %s)",
                            opgen_tuple_phrase(a->shape, a->rank).text,
                            opgen_tuple_phrase(b->shape, b->rank).text);
    return phrase;
}

static opgen_status check_disjoint(const opgen_plan *plan, const Region *regions, int written) {
    const opgen_op *op = plan->op;
    const Region *own = &regions[written];
    if (own->view && !own->view->is_contiguous && opgen_may_overlap_itself(own->view))
        return opgen_refuse(OPGEN_ERROR_VALUE, op, written, "overlaps itself: shape %s, strides %s",
                            opgen_tuple_phrase(own->view->shape, own->view->rank).text,
                            opgen_tuple_phrase(own->view->strides, own->view->rank).text);
    for (int other = 0; other < op->arg_count; other++) {
        bool meet = own->begin < regions[other].end && regions[other].begin < own->end;
        if (meet && other != written && !is_in_place(op, plan->folds, regions, written, other) &&
            may_interleave_badly(own, &regions[other]))
            return opgen_refuse(OPGEN_ERROR_VALUE, op, written,
                                "overlaps '%s'%s; only an output of a %s may share memory, and "
                                "only with an `in` that is exactly the same array%s",
                                op->args[other].name,
                                shapes_phrase(own->view, regions[other].view).text,
                                opgen_kinds_phrase(OPGEN_WORKS_IN_PLACE, " or ").text,
                                has_trait(op, OPGEN_MAPS_ROWS) ? ", and of the whole shape" : "");
    }
    return OPGEN_OK;
}

opgen_status opgen_check_memory(const opgen_plan *plan, const View *views) {
    const opgen_op *op = plan->op;
    Region regions[OPGEN_MAX_ARGS];
    for (int arg = 0; arg < op->arg_count; arg++)
        TRY(find_region(plan, arg, views ? &views[arg] : NULL, &regions[arg]));
    for (int arg = 0; arg < op->arg_count; arg++)
        if (is_written(op, arg))
            TRY(check_disjoint(plan, regions, arg));
    return OPGEN_OK;
}
