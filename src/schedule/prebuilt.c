// Kernels that nvcc has compiled into the library.
#include "schedule.h"

static opgen_status find_prebuilt(const Schedule *schedule, int config, opgen_kernel **kernel) {
    *kernel = (opgen_kernel *)schedule->source + config;
    return OPGEN_OK;
}

// Where there is no code for the device itself, the driver may choose any that is older.
static int surest_architecture(const int *built, int own) {
    for (const int *next = built; *next; next++)
        if (*next == 10 * own)
            return own;
    return built[0] / 10;
}

opgen_status opgen_run_prebuilt(const opgen_plan *plan, const opgen_prebuilt *prebuilt) {
    int own = opgen_queue_device(plan->queue)->architecture;
    Schedule schedule = {prebuilt->traits, surest_architecture(prebuilt->architectures, own),
                         find_prebuilt, prebuilt->kernels};
    return opgen_schedule(&schedule, plan);
}
