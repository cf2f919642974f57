// The persistent kernel of a long SCAN or SELECT, whose tiles pass through a TMA pipeline.
#include "schedule.h"

int opgen_count_stages(const Schedule *schedule, const opgen_plan *plan, opgen_kernel_id kernel,
                       int fewest_tiles, opgen_members streamed) {
    const opgen_config *config = config_of(schedule, kernel);
    if (!config || plan->layout || plan->n == 0 || schedule->architecture < 90)
        return 0;
    int64_t tiles = plan->n / config->tile;
    int stages = opgen_queue_device(plan->queue)->shared_bytes / config->stage_size;
    bool is_long =
        tiles >= fewest_tiles * processors(plan) || is_forced(plan, OPGEN_FORCE_STREAMING);
    bool suits = is_long && stages >= tuned(plan)->fewest_stages && tiles < INT32_MAX &&
                 opgen_are_aligned(plan, streamed, 16);
    return suits ? (int)smaller(stages, tuned(plan)->most_stages) : 0;
}

opgen_status opgen_launch_pipeline(Step *step, int stages) {
    uint32_t tiles = (uint32_t)divide_up(step->plan->n, step->config->tile);
    end_struct(step);
    PUT(step, uint32_t, tiles);
    PUT(step, int, stages);
    opgen_put_scratch(step, true);
    step->launch.shared_bytes = stages * step->config->stage_size;
    step->launch.status_words = (size_t)tiles * step->config->state_bytes / sizeof(uint32_t);
    return opgen_launch_step(step, processors(step->plan));
}
