// A ragged REDUCE or SCAN. Each warp has an equal share of a merge path through the elements and
// the offsets, which kernel/segments.hpp explains.
#include "schedule.h"

static bool has_packs(const opgen_plan *plan, opgen_members members, const int64_t *strides,
                      int width) {
    for (uint32_t left = opgen_arrays_among(plan->op, members); left; left &= left - 1)
        if (strides[__builtin_ctz(left)] != 1)
            return false;
    return opgen_are_aligned(plan, members, width);
}

static bool overflows_cache(const opgen_plan *plan) {
    int64_t bytes = 0;
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        bytes += role_of(plan->op, arg) == OPGEN_IN ? size_of(plan, arg) : 0;
    return plan->n * bytes > opgen_queue_device(plan->queue)->cache_bytes;
}

static void put_ragged_work(Step *step, Group arrays) {
    const opgen_plan *plan = step->plan;
    opgen_layout buffer;
    const int64_t *strides = opgen_layout_of(plan, &buffer)->folded.stride[0];
    opgen_put_group(step, arrays);
    opgen_put_strides(step, arrays, strides);
    opgen_put_group(step, (Group){step->schedule->traits->constants, 0});
    PUT(step, opgen_operand, plan->operands[plan->op->offsets]);
    PUT(step, int64_t, plan->n);
    PUT(step, bool, has_packs(plan, arrays.first | arrays.second, strides, step->config->width));
    PUT(step, bool, overflows_cache(plan));
}

// One wave of blocks takes it all, in whole windows.
static opgen_status launch_shares(Step *step) {
    const opgen_plan *plan = step->plan;
    int64_t offsets = plan->operands[plan->op->offsets].size, window = step->config->tile;
    int64_t path = plan->n + step->schedule->traits->cut_weight * offsets;
    int64_t warps = OPGEN_THREADS / WARP, most = processors(plan) * step->config->min_blocks;
    int64_t length = (path / (most * warps * window) + 1) * window;
    int64_t blocks = larger(divide_up(path, length * warps), 1);
    end_struct(step);
    PUT(step, int64_t, length);
    opgen_put_look_back(step, blocks, 1);
    return opgen_launch_step(step, blocks);
}

opgen_status opgen_schedule_ragged_reduce(const Schedule *schedule, const opgen_plan *plan) {
    int64_t strides[OPGEN_MAX_ARGS];
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        strides[arg] = plan->operands[arg].stride;
    Group outputs = {schedule->traits->outputs, 0};
    Step step;
    opgen_start_step(&step, schedule, plan, OPGEN_REDUCE_RAGGED);
    put_ragged_work(&step, (Group){schedule->traits->inputs, 0});
    opgen_put_group(&step, outputs);
    opgen_put_strides(&step, outputs, strides);
    return launch_shares(&step);
}

opgen_status opgen_schedule_ragged_scan(const Schedule *schedule, const opgen_plan *plan) {
    Step step;
    opgen_start_step(&step, schedule, plan, OPGEN_SCAN_RAGGED);
    put_ragged_work(&step, arrays_of(schedule->traits));
    return launch_shares(&step);
}
