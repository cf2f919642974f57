// Typed calls, and the last step of every call.
#include "planner.h"

opgen_status check_queue(const opgen_queue *queue, const opgen_operator *op) {
    if (!queue)
        return refuse(OPGEN_ERROR_VALUE, &op->op, WHOLE_CALL, "the queue is NULL");
    if (opgen_queue_backend(queue) == OPGEN_CUDA && !op->gpu)
        return refuse(OPGEN_ERROR_UNSUPPORTED, &op->op, WHOLE_CALL,
                      "its library was built without CUDA; rebuild with -Dcuda=enabled");
    return OPGEN_OK;
}

typedef struct {
    opgen_launcher launcher;
    const opgen_plan *plan;
} Launch;

static opgen_status launch_on_gpu(const void *context) {
    const Launch *launch = context;
    return launch->launcher(launch->plan);
}

opgen_status run_plan(const opgen_plan *plan, int instance) {
    const opgen_operator *op = (const opgen_operator *)plan->op;
    if (plan->n == 0)
        return OPGEN_OK;
    if (opgen_queue_backend(plan->queue) == OPGEN_CPU)
        return op->cpu[instance](plan);
    return opgen_on_device(plan->queue, launch_on_gpu, &(Launch){op->gpu[instance], plan});
}

opgen_status opgen_plan_typed(opgen_queue *queue, const opgen_operator *op, int instance,
                              const opgen_operand *operands, int64_t n) {
    opgen_plan plan = {queue, &op->op, opgen_type_row(&op->op, instance) + 1, operands, n};
    TRY(check_queue(queue, op));
    TRY(check_memory(&plan));
    return run_plan(&plan, instance);
}
