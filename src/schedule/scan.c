// A SCAN's launches.
#include "schedule.h"

static void start_dense(Step *step, const Schedule *schedule, const opgen_plan *plan,
                        opgen_kernel_id kernel) {
    opgen_start_step(step, schedule, plan, kernel);
    opgen_put_group(step, arrays_of(schedule->traits));
    opgen_put_group(step, (Group){schedule->traits->constants, 0});
    PUT(step, int64_t, plan->n);
    end_struct(step);
}

static opgen_status launch_tiled(Step *step, const Schedule *schedule, const opgen_plan *plan) {
    opgen_start_step(step, schedule, plan, OPGEN_SCAN_TILED);
    const opgen_thread_groups *thread_groups =
        &opgen_put_tiled(step, arrays_of(schedule->traits))->thread_groups;
    opgen_put_group(step, (Group){schedule->traits->constants, 0});
    opgen_put_look_back(step, thread_groups->splits,
                        thread_groups->item_sets * thread_groups->items);
    return opgen_launch_step(step, thread_groups->item_sets * thread_groups->splits);
}

static opgen_status launch_whole(const Schedule *schedule, const opgen_plan *plan) {
    opgen_members arrays = schedule->traits->inputs | schedule->traits->outputs;
    Step step;
    int stages = opgen_count_stages(schedule, plan, OPGEN_SCAN_STREAMED,
                                    tuned(plan)->streamed_scan_tiles, arrays);
    if (stages) {
        start_dense(&step, schedule, plan, OPGEN_SCAN_STREAMED);
        return opgen_launch_pipeline(&step, stages);
    }
    // The dense kernel moves unaligned arrays one element at a time.
    const opgen_config *dense = config_of(schedule, OPGEN_SCAN_DENSE);
    if (!dense || plan->layout ||
        (plan->n > dense->tile && !opgen_are_aligned(plan, arrays, dense->width)))
        return launch_tiled(&step, schedule, plan);
    int64_t tiles = divide_up(plan->n, dense->tile);
    start_dense(&step, schedule, plan, OPGEN_SCAN_DENSE);
    opgen_put_look_back(&step, tiles, 1);
    return opgen_launch_step(&step, tiles);
}

opgen_status opgen_schedule_scan(const Schedule *schedule, const opgen_plan *plan) {
    Planned buffer;
    plan = schedule->traits->is_reverse ? opgen_reversed(plan, &buffer) : plan;
    return (plan->op->is_ragged ? opgen_schedule_ragged_scan : launch_whole)(schedule, plan);
}
