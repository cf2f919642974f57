// Typed calls, and the last step of every call.
#include "planner.h"

#include <inttypes.h>

opgen_status opgen_check_queue(const opgen_queue *queue, const opgen_op *op) {
    if (!queue)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, WHOLE_CALL, "the queue is NULL");
    bool on_gpu = opgen_queue_backend(queue) == OPGEN_CUDA;
    if (on_gpu ? operator_of(op)->gpu : operator_of(op)->cpu)
        return OPGEN_OK;
    return opgen_refuse(OPGEN_ERROR_UNSUPPORTED, op, WHOLE_CALL,
                        on_gpu ? "its library was built without CUDA; rebuild with -Dcuda=enabled"
                               : "it runs only on a GPU, and the queue is on the CPU");
}

// A REDUCE of nothing still stores its identity.
bool opgen_has_work(const opgen_plan *plan) {
    if (plan->layout && plan->layout->kept.size == 0)
        return false;
    return plan->n > 0 || plan->op->kind == OPGEN_REDUCE || plan->op->kind == OPGEN_KERNEL;
}

typedef struct {
    opgen_launcher launcher;
    const opgen_plan *plan;
} Launch;

static opgen_status launch_on_gpu(const void *context) {
    const Launch *launch = context;
    return launch->launcher(launch->plan);
}

opgen_status opgen_run_plan(const opgen_plan *plan, int instance) {
    const opgen_operator *op = operator_of(plan->op);
    if (!opgen_has_work(plan))
        return OPGEN_OK;
    if (opgen_queue_backend(plan->queue) == OPGEN_CPU)
        return op->cpu[instance](plan);
    return opgen_on_device(plan->queue, launch_on_gpu, &(Launch){op->gpu[instance], plan});
}

opgen_status opgen_plan_typed(opgen_queue *queue, const opgen_operator *op, int instance,
                              const opgen_operand *operands, int64_t n) {
    opgen_plan plan = {queue, &op->op, opgen_type_row(&op->op, instance) + 1, operands, n, NULL, 1};
    TRY(opgen_check_queue(queue, plan.op));
    if (n < 0)
        return opgen_refuse(OPGEN_ERROR_VALUE, plan.op, WHOLE_CALL, "n is negative, %" PRId64, n);
    if (plan.op->kind != OPGEN_KERNEL) // of whose pointers nothing is known
        TRY(opgen_check_memory(&plan, NULL));
    return opgen_run_plan(&plan, instance);
}
