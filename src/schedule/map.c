// A MAP's launches.
#include "schedule.h"

static int64_t dense_blocks(const Schedule *schedule, const opgen_plan *plan) {
    const opgen_config *config = config_of(schedule, OPGEN_MAP_DENSE);
    return divide_up(plan->n, plan->n >> OPGEN_LOG_LONG_MAP ? config->long_tile : config->tile);
}

static void put_arguments(Step *step) {
    opgen_put_group(step, (Group){step->schedule->traits->arguments, 0});
}

static void put_dense_list(Step *step) {
    put_arguments(step);
    PUT(step, int64_t, step->plan->n);
}

static opgen_status launch_dense(const Schedule *schedule, const opgen_plan *plan) {
    Step step;
    opgen_start_step(&step, schedule, plan, OPGEN_MAP_DENSE);
    put_dense_list(&step);
    return opgen_launch_step(&step, dense_blocks(schedule, plan));
}

static opgen_status launch_batches(const Schedule *schedule, const opgen_plan *plans) {
    for (const opgen_plan *plan = plans, *end = plans + plans->count; plan < end;) {
        Batch batch;
        opgen_start_batch(&batch, schedule, plan, OPGEN_MAP_BATCH);
        for (; plan < end && opgen_add_to_batch(&batch, plan, dense_blocks(schedule, plan)); plan++)
            put_dense_list(&batch.step);
        TRY(*batch.count ? opgen_launch_step(&batch.step, opgen_end_batch(&batch))
                         : launch_dense(schedule, plan++));
    }
    return OPGEN_OK;
}

// Each of these two returns the step's blocks, or zero if its kernel does not suit.

static int64_t make_regular(Step *step, const opgen_layout *layout) {
    put_arguments(step);
    PUT(step, opgen_packing,
        opgen_packing_of(step->plan, &layout->kept, step->config->width, false));
    opgen_put_axes(step, (Group){step->schedule->traits->arguments, 0}, &layout->kept, 0);
    opgen_regular_shape *shape = RESERVE(step, opgen_regular_shape, 1);
    int64_t blocks = opgen_shape_regular(step->plan, layout, step->config, shape);
    if (blocks && shape->shared_bytes) {
        step->launch.threads = OPGEN_THREADS;
        step->launch.shared_bytes = shape->shared_bytes;
    }
    return blocks;
}

static int64_t make_flat(Step *step, const opgen_layout *layout, bool must_be_steady) {
    Group arguments = {step->schedule->traits->arguments, 0};
    Walked walked = opgen_walked_in(step->plan->op, arguments);
    put_arguments(step);
    opgen_put_strides(step, arguments, layout->kept.stride[0]);
    opgen_flat_walk *walks = RESERVE(step, opgen_flat_walk, larger(walked.count, 1));
    opgen_flat_shape shape =
        opgen_shape_flat(step->plan, layout, step->config->width, &walked, walks);
    PUT(step, opgen_flat_shape, shape);
    return shape.is_steady || !must_be_steady ? shape.blocks : 0;
}

static int64_t make_packed(Step *step, const Schedule *schedule, const opgen_plan *plan) {
    opgen_layout buffer;
    const opgen_layout *layout = opgen_layout_of(plan, &buffer);
    opgen_start_step(step, schedule, plan, OPGEN_MAP_REGULAR);
    int64_t regular = make_regular(step, layout);
    if (regular && layout->kept.rank <= tuned(plan)->most_regular_axes)
        return regular;
    opgen_start_step(step, schedule, plan, OPGEN_MAP_FLAT);
    int64_t flat = make_flat(step, layout, regular > 0);
    if (flat || !regular)
        return flat;
    opgen_start_step(step, schedule, plan, OPGEN_MAP_REGULAR);
    return make_regular(step, layout);
}

static opgen_status launch_any_layout(const Schedule *schedule, const opgen_plan *plan) {
    Step step;
    int64_t blocks = config_of(schedule, OPGEN_MAP_FLAT) ? make_packed(&step, schedule, plan) : 0;
    if (blocks)
        return opgen_launch_step(&step, blocks);
    opgen_start_step(&step, schedule, plan, OPGEN_MAP_TILED);
    const opgen_tiling *tiles = opgen_put_tiled(&step, (Group){schedule->traits->arguments, 0});
    return opgen_launch_step(&step, tiles->thread_groups.item_sets * tiles->thread_groups.splits);
}

static opgen_status launch_general(const Schedule *schedule, const opgen_plan *plan) {
    Step step;
    opgen_start_step(&step, schedule, plan, OPGEN_MAP_GENERAL);
    put_arguments(&step);
    opgen_put_axes(&step, (Group){schedule->traits->arguments, 0}, &plan->layout->kept, 0);
    PUT(&step, int64_t, plan->n);
    return opgen_launch_step(&step, divide_up(plan->n, OPGEN_THREADS));
}

// The dense kernel takes unaligned arrays too, though slowly. A caller's lambda has no other.
opgen_status opgen_schedule_map(const Schedule *schedule, const opgen_plan *plan) {
    if (plan->op->small)
        return launch_general(schedule, plan);
    if (plan->count > 1)
        return launch_batches(schedule, plan);
    const opgen_config *dense = config_of(schedule, OPGEN_MAP_DENSE);
    bool is_dense =
        !plan->layout && (opgen_are_aligned(plan, schedule->traits->arguments, dense->width) ||
                          !config_of(schedule, OPGEN_MAP_TILED));
    return is_dense ? launch_dense(schedule, plan) : launch_any_layout(schedule, plan);
}
