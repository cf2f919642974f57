// A REDUCE's launches.
#include "schedule.h"

static void put_constants(Step *step) {
    opgen_put_group(step, (Group){step->schedule->traits->constants, 0});
}

// Blocks that share their items leave partials in scratch memory, for the last to combine.
static opgen_status launch_groups(Step *step, const opgen_thread_groups *thread_groups) {
    int64_t blocks = thread_groups->item_sets * thread_groups->splits;
    opgen_put_scratch(step, thread_groups->splits > 1);
    step->launch.partial_bytes = blocks * thread_groups->items * step->config->state_bytes;
    return opgen_launch_step(step, blocks);
}

static opgen_status launch_rows(Step *step, const opgen_layout *layout, opgen_row_shape shape) {
    const opgen_traits *traits = step->schedule->traits;
    PUT(step, opgen_row_shape, shape);
    opgen_put_group(step, arrays_of(traits));
    put_constants(step);
    PUT(step, int64_t, layout->kept.size);
    opgen_put_axes(step, arrays_of(traits), &layout->kept, 0);
    opgen_put_axes(step, (Group){traits->inputs, 0}, &layout->folded, 0);
    end_struct(step);
    return launch_groups(step, &shape.thread_groups);
}

static opgen_status launch_columns(Step *step, const opgen_layout *layout,
                                   opgen_column_shape shape) {
    const opgen_traits *traits = step->schedule->traits;
    PUT(step, opgen_column_shape, shape);
    opgen_put_group(step, arrays_of(traits));
    put_constants(step);
    PUT(step, opgen_packing,
        opgen_packing_of(step->plan, &layout->kept, step->config->width, false));
    opgen_put_axes(step, arrays_of(traits), &layout->kept, 0);
    opgen_put_axes(step, (Group){traits->inputs, 0}, &layout->folded, shape.axis);
    end_struct(step);
    return launch_groups(step, &shape.thread_groups);
}

// Out of line, so that its step and a batch's do not share a stack frame.
__attribute__((noinline)) static opgen_status launch_any_layout(const Schedule *schedule,
                                                                const opgen_plan *plan) {
    opgen_layout buffer;
    const opgen_layout *layout = opgen_layout_of(plan, &buffer);
    Step step;
    if (config_of(schedule, OPGEN_REDUCE_ROWS)) {
        opgen_start_step(&step, schedule, plan, OPGEN_REDUCE_ROWS);
        opgen_row_shape shape = opgen_shape_rows(plan, layout, step.config);
        if (shape.thread_groups.group_size)
            return launch_rows(&step, layout, shape);
    }
    if (config_of(schedule, OPGEN_REDUCE_COLUMNS)) {
        opgen_start_step(&step, schedule, plan, OPGEN_REDUCE_COLUMNS);
        opgen_column_shape shape = opgen_shape_columns(plan, layout, step.config);
        if (shape.thread_groups.group_size)
            return launch_columns(&step, layout, shape);
    }
    opgen_start_step(&step, schedule, plan, OPGEN_REDUCE_TILED);
    const opgen_tiling *tiles = opgen_put_tiled(&step, arrays_of(schedule->traits));
    put_constants(&step);
    return launch_groups(&step, &tiles->thread_groups);
}

static bool is_dense(const Schedule *schedule, const opgen_plan *plan) {
    const opgen_config *config = config_of(schedule, OPGEN_REDUCE_DENSE);
    return config && !plan->layout &&
           opgen_are_aligned(plan, schedule->traits->inputs, config->width);
}

// All the lists of a launch share the scratch memory.
static int64_t dense_blocks(const opgen_config *config, const opgen_plan *plan, int lists) {
    int64_t most = OPGEN_PARTIAL_BYTES / config->state_bytes / smaller(lists, config->capacity);
    if (plan->n <= (int64_t)tuned(plan)->lone_tiles * config->tile)
        return 1;
    return smaller(divide_up(plan->n, config->tile), smaller(most, resident_blocks(plan)));
}

static void put_dense_list(Step *step) {
    opgen_put_group(step, (Group){step->schedule->traits->inputs, 0});
    opgen_put_group(step, (Group){step->schedule->traits->outputs, 0});
    put_constants(step);
    PUT(step, int64_t, step->plan->n);
}

// Takes as many dense plans from `*next` as one launch can, and passes over the others.
__attribute__((noinline)) static opgen_status launch_dense(const Schedule *schedule,
                                                           const opgen_plan *plans, int *next) {
    Batch batch;
    Step *step = &batch.step;
    opgen_start_batch(&batch, schedule, plans, OPGEN_REDUCE_DENSE);
    for (; *next < plans->count; ++*next) {
        const opgen_plan *plan = plans + *next;
        if (!is_dense(schedule, plan))
            continue;
        if (!opgen_add_to_batch(&batch, plan, dense_blocks(step->config, plan, plans->count)))
            break;
        put_dense_list(step);
    }
    int64_t blocks = opgen_end_batch(&batch);
    opgen_put_scratch(step, blocks > *batch.count);
    step->launch.partial_bytes = blocks * step->config->state_bytes;
    return opgen_launch_step(step, blocks);
}

opgen_status opgen_schedule_reduce(const Schedule *schedule, const opgen_plan *plans) {
    if (plans->op->is_ragged)
        return opgen_schedule_ragged_reduce(schedule, plans);
    for (int at = 0, next_dense = 0; at < plans->count; at++)
        if (!is_dense(schedule, plans + at)) {
            TRY(launch_any_layout(schedule, plans + at));
        } else if (at >= next_dense) {
            next_dense = at;
            TRY(launch_dense(schedule, plans, &next_dense));
        }
    return OPGEN_OK;
}
