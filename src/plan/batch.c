// Many lists in one call. Contiguous ones of one type are gathered, and share launches.
#include "folds.h"

#include <opgen/jit.h>

#include <inttypes.h>
#include <string.h>

enum { MOST_PLANS = 128, MOST_OPERANDS = 1536 };

typedef struct {
    int instance, count;
    opgen_plan plans[MOST_PLANS];
    opgen_operand operands[MOST_OPERANDS];
} Gathered;

static opgen_status flush(Gathered *gathered) {
    if (gathered->count == 0)
        return OPGEN_OK;
    gathered->plans[0].count = gathered->count;
    gathered->count = 0;
    return opgen_run_plan(gathered->plans, gathered->instance);
}

static bool has_same_kernels(const Gathered *gathered, const Planned *planned) {
    const opgen_op *op = planned->plan.op;
    bool same = gathered->instance == planned->instance;
    for (int arg = op->arg_count - op->choice_count; gathered->count && arg < op->arg_count; arg++)
        same &= gathered->operands[arg].integer == planned->operands[arg].integer;
    return same;
}

static opgen_status gather(Gathered *gathered, const Planned *planned) {
    int length = planned->plan.op->arg_count;
    if (!has_same_kernels(gathered, planned) || gathered->count == MOST_PLANS ||
        (gathered->count + 1) * length > MOST_OPERANDS)
        TRY(flush(gathered));
    opgen_operand *operands = gathered->operands + gathered->count * length;
    memcpy(operands, planned->operands, length * sizeof *operands);
    gathered->instance = planned->instance;
    gathered->plans[gathered->count] = planned->plan;
    gathered->plans[gathered->count++].operands = operands;
    return OPGEN_OK;
}

static bool can_share_a_launch(const opgen_plan *plan) {
    return opgen_queue_backend(plan->queue) == OPGEN_CUDA && !plan->layout && has_work(plan) &&
           has_trait(plan->op, OPGEN_SHARES_LAUNCHES) && !plan->op->is_ragged;
}

static opgen_status check_shared(const Planned *planned, const opgen_arg *first) {
    const opgen_op *op = planned->plan.op;
    for (uint32_t left = single_outputs_of(op); left; left &= left - 1) {
        int arg = __builtin_ctz(left);
        const opgen_tensor *tensor = first[arg].value.tensor;
        if (is_among(op->small, arg))
            return opgen_refuse(OPGEN_ERROR_UNSUPPORTED, op, arg,
                                "is a small array, which cannot fold a whole batch");
        if (planned->operands[arg].natural != (uintptr_t)tensor->data + tensor->byte_offset ||
            planned->views[arg].type != opgen_tensor_type(tensor))
            return opgen_refuse(OPGEN_ERROR_VALUE, op, arg,
                                "folds the whole batch, so each list must give the same array");
    }
    return OPGEN_OK;
}

static opgen_status check_lists(const Call *call, const opgen_arg *lists) {
    Planned planned;
    for (int64_t list = 0; list < call->options.batch; list++) {
        opgen_status status = opgen_plan_list(call, lists + list * call->op->arg_count, &planned);
        if (status == OPGEN_OK)
            status = check_shared(&planned, lists);
        if (status == OPGEN_OK)
            status = opgen_check_launcher(&planned.plan, planned.instance);
        if (status != OPGEN_OK) {
            Phrase cause = {""};
            opgen_add_to_phrase(&cause, "%s", opgen_last_error());
            return opgen_fail(status, "%s (in list %" PRId64 " of the batch)", cause.text, list);
        }
    }
    return OPGEN_OK;
}

typedef struct {
    const Call *call;
    const opgen_arg *lists;
    bool is_trial;
} Job;

// Out of line, so that its stack is not taken during the checks.
__attribute__((noinline)) static opgen_status run_lists(const void *context, void *totals) {
    const Job *job = context;
    const Call *call = job->call;
    Planned planned;
    Gathered gathered;
    gathered.instance = gathered.count = 0;
    for (int64_t list = 0; list < call->options.batch; list++) {
        TRY(opgen_plan_list(call, job->lists + list * call->op->arg_count, &planned));
        planned.plan.is_trial = job->is_trial;
        planned.plan.batch.totals = totals;
        planned.plan.batch.is_first = list == 0;
        planned.plan.batch.is_last = list == call->options.batch - 1;
        TRY(can_share_a_launch(&planned.plan) ? gather(&gathered, &planned)
                                              : opgen_run_plan(&planned.plan, planned.instance));
    }
    return flush(&gathered);
}

static opgen_status run_with_totals(const void *context) {
    const Call *call = ((const Job *)context)->call;
    return opgen_with_temporary(call->queue, call->op->name, OPGEN_MAX_ARGS * sizeof(uint64_t),
                                run_lists, context);
}

// Every list is checked, and has its kernels, before any runs, so that a refused batch has written
// nothing.
opgen_status opgen_run_batch(const Call *call, const opgen_arg *lists) {
    TRY(check_lists(call, lists));
    TRY(opgen_check_batch_overlap(call, lists));
    uint64_t on_host[OPGEN_MAX_ARGS], *totals = single_outputs_of(call->op) ? on_host : NULL;
    bool on_gpu = opgen_queue_backend(call->queue) == OPGEN_CUDA;
    if (on_gpu && call->op->source && call->op->source->program->is_on_demand)
        TRY(run_lists(&(Job){call, lists, true}, totals));
    const Job job = {call, lists, false};
    return on_gpu && totals ? opgen_on_device(call->queue, run_with_totals, &job)
                            : run_lists(&job, totals);
}
