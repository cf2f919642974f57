// Typed calls, and the last step of every call.
#include "folds.h"

#include <inttypes.h>

opgen_status opgen_check_queue(const opgen_queue *queue, const opgen_op *op) {
    TRY(opgen_check_abi(OPGEN_ABI, op->name));
    if (!queue)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, WHOLE_CALL, "the queue is NULL");
    bool on_gpu = opgen_queue_backend(queue) == OPGEN_CUDA;
    if (on_gpu ? op->gpu : op->cpu)
        return OPGEN_OK;
    return opgen_refuse(OPGEN_ERROR_UNSUPPORTED, op, WHOLE_CALL,
                        on_gpu ? "its library was built without CUDA; rebuild with -Dcuda=enabled"
                               : "it runs only on a GPU, and the queue is on the CPU");
}

opgen_status opgen_check_rows(const opgen_plan *plan) {
    if (!has_trait(plan->op, OPGEN_MAPS_ROWS) || plan->n > 0 || plan->layout->kept.size == 0)
        return OPGEN_OK;
    int arg = output_with(plan->op, OPGEN_EXTENT_ROW);
    return arg < 0 ? OPGEN_OK
                   : opgen_refuse(OPGEN_ERROR_VALUE, plan->op, arg,
                                  "has no value, since the rows are empty");
}

typedef struct {
    opgen_launcher launcher;
    const opgen_plan *plan;
} Launch;

static opgen_status launch_on_gpu(const void *context) {
    const Launch *launch = context;
    return launch->launcher(launch->plan);
}

static opgen_launcher launcher_of(const opgen_plan *plan, int instance) {
    const opgen_op *op = plan->op;
    return (opgen_queue_backend(plan->queue) == OPGEN_CPU ? op->cpu : op->gpu)[instance];
}

static opgen_status refuse_missing(const opgen_op *op) {
    return opgen_refuse(OPGEN_ERROR_NOT_COMPILED, op, WHOLE_CALL,
                        "its library is lazy, and this instance is not compiled. Only a call from "
                        "Python does that, and not once the library has been moved from its cache");
}

opgen_status opgen_check_launcher(const opgen_plan *plan, int instance) {
    bool chooses = plan->op->choice_count > 0;
    opgen_launcher launcher = launcher_of(plan, instance);
    if (!launcher)
        return has_work(plan) || chooses ? refuse_missing(plan->op) : OPGEN_OK;
    opgen_plan question = *plan;
    question.count = 0;
    return chooses ? launcher(&question) : OPGEN_OK;
}

opgen_status opgen_run_plan(const opgen_plan *plan, int instance) {
    if (!has_work(plan))
        return opgen_check_launcher(plan, instance);
    opgen_launcher launcher = launcher_of(plan, instance);
    if (!launcher)
        return refuse_missing(plan->op);
    if (opgen_queue_backend(plan->queue) == OPGEN_CPU)
        return launcher(plan);
    return opgen_on_device(plan->queue, launch_on_gpu, &(Launch){launcher, plan});
}

// The only `folded` that a typed call can have is the gradient of a `uniform`, or of a small
// `in column`.
static opgen_status run_typed(opgen_plan plan, int instance, int64_t rows) {
    const opgen_op *op = plan.op;
    for (uint32_t left = op->gradients; left; left &= left - 1)
        plan.absent |= plan.operands[__builtin_ctz(left)].data ? 0 : left & -left;
    plan.folds = (op->folded & ~plan.absent) | updated_rows_of(op);
    opgen_layout layout;
    TRY(opgen_check_stored(op, plan.operands, plan.n));
    FOR_EACH_BIT (arg, op->small)
        TRY(opgen_find_inner_axes(op, (int)arg, plan.operands, &layout.inner[arg]));
    if (has_trait(op, OPGEN_MAPS_ROWS) || plan.folds | plan.absent | op->small) {
        opgen_lay_out_typed(&plan, rows, &layout);
        plan.layout = &layout;
    }
    TRY(opgen_check_rows(&plan));
    if (!has_trait(op, OPGEN_IS_OPAQUE))
        TRY(opgen_check_memory(&plan, NULL));
    return opgen_run_plan(&plan, instance);
}

opgen_status opgen_plan_typed_rows(opgen_queue *queue, const opgen_op *op, int instance,
                                   const opgen_operand *operands, int64_t rows, int64_t n) {
    TRY(opgen_check_queue(queue, op));
    TRY(opgen_check_count(op, n));
    if (rows != 1 && (rows < 0 || !opgen_is_countable((int64_t[]){rows, n}, 2)))
        return opgen_refuse(OPGEN_ERROR_VALUE, op, WHOLE_CALL, "rows is %s, %" PRId64,
                            rows < 0 ? "negative" : "too large", rows);
    return run_typed(
        (opgen_plan){queue, op, opgen_type_row(op, instance) + 1, operands, n, .count = 1},
        instance, rows);
}

opgen_status opgen_plan_typed(opgen_queue *queue, const opgen_op *op, int instance,
                              const opgen_operand *operands, int64_t n) {
    return opgen_plan_typed_rows(queue, op, instance, operands, 1, n);
}
