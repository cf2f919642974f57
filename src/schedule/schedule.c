// Which scheduler an instance has. Its kernels say, so a new kind may use those of another.
#include "schedule.h"

opgen_status opgen_schedule(const Schedule *schedule, const opgen_plan *plan) {
    static Scheduler *const schedulers[] = {
#define OPGEN_GPU_KERNEL(constant, name, header, scheduler)                                        \
    [OPGEN_##constant] = opgen_schedule_##scheduler,
#include <opgen/gpu/kernels.def>
    };
    const opgen_traits *traits = schedule->traits;
    return schedulers[traits->configs[first_config(traits)].kernel](schedule, plan);
}
