// A SCATTER's target of a storage format would be rounded at each update, so that a bf16 sum of
// ones stops at 256. The updates go to a float for each of its elements instead.
#include "planner.h"

#include <string.h>

typedef struct {
    const opgen_plan *plan;
    const opgen_scatterer *how;
} Job;

// Also points `operands` at the floats.
static opgen_status sweep_all(const Job *job, opgen_accumulators floats, opgen_operand *operands) {
    for (opgen_members left = job->how->widened; left; left &= left - 1) {
        floats.arg = __builtin_ctzll(left);
        floats.target = job->plan->operands[floats.arg];
        operands[floats.arg] = (opgen_operand){{floats.totals}, floats.target.size, 1};
        if (floats.target.size == 0)
            continue;
        TRY(job->how->sweep(job->how->context, job->plan, &floats));
        floats.totals += floats.target.size;
    }
    return OPGEN_OK;
}

static opgen_status scatter_to_floats(const void *context, void *memory) {
    const Job *job = context;
    opgen_plan widened = *job->plan;
    opgen_operand operands[OPGEN_MAX_ARGS];
    widened.operands = memcpy(operands, widened.operands, widened.op->arg_count * sizeof *operands);
    TRY(sweep_all(job, (opgen_accumulators){.totals = memory}, operands));
    TRY(job->how->scatter(job->how->context, &widened));
    return sweep_all(job, (opgen_accumulators){.totals = memory, .is_closing = true}, operands);
}

opgen_status opgen_scatter(const opgen_plan *plan, const opgen_scatterer *how) {
    if (!how->widened)
        return how->scatter(how->context, plan);
    size_t bytes = 0;
    for (opgen_members left = how->widened; left; left &= left - 1)
        bytes += plan->operands[__builtin_ctzll(left)].size * sizeof(float);
    return opgen_with_temporary(plan->queue, plan->op->name, bytes, scatter_to_floats,
                                &(Job){plan, how});
}
