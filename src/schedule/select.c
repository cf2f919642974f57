// A SELECT's launches.
#include "schedule.h"

static void start_selection(Step *step, const Schedule *schedule, const opgen_plan *plan,
                            opgen_kernel_id kernel) {
    const opgen_traits *traits = schedule->traits;
    opgen_start_step(step, schedule, plan, kernel);
    opgen_put_group(step, (Group){traits->inputs, 0});
    opgen_put_group(step, (Group){traits->outputs, 0});
    opgen_put_group(step, (Group){traits->counts, 0});
    opgen_put_group(step, (Group){traits->constants, 0});
    PUT(step, int64_t, plan->n);
}

// Each warp takes some rows of 32 elements, and loads `depth` of them at once.
static opgen_status launch_general(Step *step) {
    const opgen_plan *plan = step->plan;
    int64_t depth = step->config->depth, threads = processors(plan) * tuned(plan)->select_threads;
    int64_t rows = depth * smaller(plan->n / (threads * depth) + 1, WARP / depth);
    int64_t tiles = larger(divide_up(plan->n, rows * OPGEN_THREADS), 1);
    opgen_layout buffer;
    opgen_put_axes(step, (Group){step->schedule->traits->inputs, 0},
                   &opgen_layout_of(plan, &buffer)->kept, 0);
    PUT(step, int, (int)rows);
    end_struct(step);
    opgen_put_look_back(step, tiles, 1);
    return opgen_launch_step(step, tiles);
}

opgen_status opgen_schedule_select(const Schedule *schedule, const opgen_plan *plan) {
    int stages =
        plan->n > UINT32_MAX // the pipeline counts in 32 bits
            ? 0
            : opgen_count_stages(schedule, plan, OPGEN_SELECT_STREAMED,
                                 tuned(plan)->streamed_select_tiles, schedule->traits->inputs);
    Step step;
    start_selection(&step, schedule, plan, stages ? OPGEN_SELECT_STREAMED : OPGEN_SELECT_GENERAL);
    return stages ? opgen_launch_pipeline(&step, stages) : launch_general(&step);
}
