// A step, from its start to the queue.
#include "schedule.h"

#include <inttypes.h>

const KernelInfo *opgen_kernel_info(opgen_kernel_id kernel) {
    static const KernelInfo all[] = {
#define OPGEN_GPU_KERNEL(constant, name, header, ...)                                              \
    [OPGEN_##constant] = {#name, "opgen/gpu/" header},
#include <opgen/gpu/kernels.def>
    };
    return &all[kernel];
}

static opgen_status find(const Schedule *schedule, const opgen_config *config,
                         opgen_kernel **kernel) {
    return schedule->find(schedule, (int)(config - schedule->traits->configs), kernel);
}

void opgen_open_step(Step *step, const opgen_plan *plan, const char *kernel_name, int threads) {
    step->plan = plan;
    step->launch = (opgen_launch){.name = plan->op->name,
                                  .kernel_name = kernel_name,
                                  .threads = threads,
                                  .parameter = step->parameter};
    step->size = 0;
    step->alignment = 1;
}

opgen_status opgen_submit_step(Step *step, int64_t blocks) {
    const opgen_plan *plan = step->plan;
    if (blocks > INT32_MAX)
        return opgen_fail(OPGEN_ERROR_UNSUPPORTED,
                          "%s: %" PRId64 " elements are too many for one launch", plan->op->name,
                          plan->n);
    step->launch.blocks = (unsigned)blocks;
    return plan->is_trial ? OPGEN_OK : opgen_queue_launch(plan->queue, &step->launch);
}

void opgen_start_step(Step *step, const Schedule *schedule, const opgen_plan *plan,
                      opgen_kernel_id kernel) {
    step->schedule = schedule;
    step->config = config_of(schedule, kernel);
    opgen_open_step(step, plan, opgen_kernel_info(kernel)->name, step->config->threads);
    step->launch.why_not_specialized = schedule->why_not_specialized;
}

opgen_status opgen_launch_step(Step *step, int64_t blocks) {
    end_struct(step);
    if (step->size != (size_t)step->config->parameter_bytes)
        return opgen_fail(OPGEN_ERROR_UNSUPPORTED,
                          "%s: %s takes %d bytes, and its schedule gives it %zu; rebuild",
                          step->launch.name, step->launch.kernel_name,
                          step->config->parameter_bytes, step->size);
    TRY(find(step->schedule, step->config, &step->launch.kernel));
    return opgen_submit_step(step, blocks);
}
