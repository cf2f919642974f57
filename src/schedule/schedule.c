// Which kernels a call gets, and which scheduler those have.
#include "schedule.h"

// An instance's kernels say, so a new kind may use those of another.
opgen_status opgen_schedule(const Schedule *schedule, const opgen_plan *plan) {
    static Scheduler *const schedulers[] = {
#define OPGEN_GPU_KERNEL(constant, name, header, scheduler)                                        \
    [OPGEN_##constant] = opgen_schedule_##scheduler,
#include <opgen/gpu/kernels.def>
    };
    const opgen_traits *traits = schedule->traits;
    return schedulers[traits->configs[first_config(traits)].kernel](schedule, plan);
}

typedef struct {
    const GeneralKernels *kernels;
    const char *obstacle;
    Chunker chunker;
} General;

static opgen_status run_general(const void *context, const opgen_plan *plan) {
    const General *general = context;
    Schedule schedule;
    TRY(general->kernels->open(general->kernels->source, plan->is_widened, &schedule));
    schedule.folder = &general->chunker.folder;
    schedule.why_not_specialized = general->obstacle;
    return opgen_schedule(&schedule, plan);
}

opgen_status opgen_run_on_gpu(const opgen_plan *plan, const GeneralKernels *kernels) {
    General general = {.kernels = kernels};
    opgen_status status = opgen_run_specialized(plan, &general.obstacle);
    if (!general.obstacle)
        return status;
    opgen_kernel *folder = NULL;
    if (plan->folds | plan->absent | column_sums_of(plan->op))
        TRY(kernels->find_folder(kernels->source, &folder));
    general.chunker =
        (Chunker){run_general, &general, {opgen_launch_folds, folder}, tuned(plan)->gpu_chunk};
    return opgen_run_in_chunks(plan, &general.chunker);
}
