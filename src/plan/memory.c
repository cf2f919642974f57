// Whether a plan's arrays can exist, and whether writing some could change the others.
#include "planner.h"

#include <inttypes.h>

typedef struct {
    uintptr_t begin, end;
} Range;

static int64_t element_count(const opgen_plan *plan, int arg) {
    opgen_role role = role_of(plan->op, arg);
    if (role == OPGEN_SCALAR)
        return 0;
    if (role == OPGEN_UNIFORM)
        return plan->n > 0;
    return is_elementwise(role) ? plan->n : plan->operands[arg].size;
}

static opgen_status find_range(const opgen_plan *plan, int arg, Range *range) {
    int64_t count = element_count(plan, arg), bytes;
    *range = (Range){0, 0};
    if (count == 0)
        return OPGEN_OK;
    if (count < 0)
        return refuse(OPGEN_ERROR_VALUE, plan->op, arg, "has a negative size, %" PRId64, count);
    size_t size = opgen_type_size(plan->types[arg]);
    range->begin = (uintptr_t)plan->operands[arg].data;
    if (!range->begin)
        return refuse(OPGEN_ERROR_VALUE, plan->op, arg, "is NULL");
    if (range->begin & (size - 1))
        return refuse(OPGEN_ERROR_VALUE, plan->op, arg, "is not aligned to the %zu bytes of %s",
                      size, opgen_type_name(plan->types[arg]));
    if (__builtin_mul_overflow(count, size, &bytes) ||
        __builtin_add_overflow(range->begin, bytes, &range->end))
        return refuse(OPGEN_ERROR_VALUE, plan->op, arg,
                      "cannot hold %" PRId64 " elements: they exceed the address space", count);
    return OPGEN_OK;
}

static bool is_in_place(const opgen_plan *plan, const Range *ranges, int written, int other) {
    return role_of(plan->op, other) == OPGEN_IN && ranges[written].begin == ranges[other].begin &&
           ranges[written].end == ranges[other].end;
}

static opgen_status check_disjoint(const opgen_plan *plan, const Range *ranges, int written) {
    for (int other = 0; other < plan->op->arg_count; other++) {
        bool meet =
            ranges[written].begin < ranges[other].end && ranges[other].begin < ranges[written].end;
        if (meet && other != written && !is_in_place(plan, ranges, written, other))
            return refuse(OPGEN_ERROR_VALUE, plan->op, written,
                          "overlaps '%s'; an output may share memory only with an input that is "
                          "exactly the same array",
                          plan->op->args[other].name);
    }
    return OPGEN_OK;
}

opgen_status check_memory(const opgen_plan *plan) {
    if (plan->n < 0)
        return refuse(OPGEN_ERROR_VALUE, plan->op, WHOLE_CALL, "n is negative, %" PRId64, plan->n);
    Range ranges[OPGEN_MAX_ARGS];
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        TRY(find_range(plan, arg, &ranges[arg]));
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (is_written(role_of(plan->op, arg)))
            TRY(check_disjoint(plan, ranges, arg));
    return OPGEN_OK;
}
