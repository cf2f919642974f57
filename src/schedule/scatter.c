// A SCATTER's launches.
#include "schedule.h"

static void start_scatter(Step *step, const Schedule *schedule, const opgen_plan *plan,
                          opgen_kernel_id kernel) {
    opgen_start_step(step, schedule, plan, kernel);
    opgen_put_group(step, (Group){schedule->traits->inputs, 0});
    opgen_put_group(step, (Group){schedule->traits->outputs, 0});
    opgen_put_group(step, (Group){schedule->traits->constants, 0});
}

// Writes the bins of each target, and gives the step their shared memory. Returns its blocks.
static int64_t shape_bins(Step *step, opgen_bins *bins) {
    const opgen_traits *traits = step->schedule->traits;
    int count = 0;
    for (opgen_members left = traits->outputs; left; left &= left - 1, count++)
        bins[count] = (opgen_bins){.size = step->plan->operands[__builtin_ctzll(left)].size,
                                   .copy_bytes = traits->bins[count].each,
                                   .common_bytes = traits->bins[count].common};
    ScatterShape shape = opgen_shape_scatter(step->plan, step->config->tile, bins, count);
    step->launch.shared_bytes = shape.shared_bytes;
    return shape.blocks;
}

static opgen_status launch_rows(Step *step, const opgen_axes *axes) {
    opgen_members inputs = step->schedule->traits->inputs;
    int width = step->config->width;
    bool is_aligned =
        opgen_are_aligned(step->plan, inputs, width) &&
        opgen_steps_by_packs(axes, opgen_arrays_among(step->plan->op, inputs), width, 1);
    PUT(step, opgen_packing, opgen_packing_of(step->plan, axes, width, !is_aligned));
    opgen_put_axes(step, (Group){inputs, 0}, axes, 0);
    opgen_bins bins;
    int64_t blocks = shape_bins(step, &bins);
    PUT(step, int, bins.copies);
    return opgen_launch_step(step, blocks);
}

// Blocks stay, and take shares of the elements in order.
static opgen_status launch_updates(Step *step, const opgen_axes *axes) {
    const opgen_traits *traits = step->schedule->traits;
    int64_t n = step->plan->n;
    opgen_put_axes(step, (Group){traits->inputs, 0}, axes, 0);
    PUT(step, int64_t, n);
    int64_t blocks =
        shape_bins(step, RESERVE(step, opgen_bins, __builtin_popcountll(traits->outputs)));
    int rounds = step->launch.shared_bytes ? tuned(step->plan)->binned_update_rounds
                                           : tuned(step->plan)->update_rounds;
    int64_t most = rounds + (n >> 38); // so that 32 bits count the shares
    int64_t share = OPGEN_THREADS * smaller(divide_up(n, blocks * OPGEN_THREADS), most);
    int64_t shares = divide_up(n, share);
    PUT(step, bool, !step->plan->layout);
    PUT(step, int64_t, share);
    PUT(step, uint32_t, (uint32_t)shares);
    end_struct(step);
    opgen_put_scratch(step, shares > blocks);
    return opgen_launch_step(step, smaller(blocks, shares));
}

static opgen_kernel_id kernel_of(const Schedule *schedule) {
    return config_of(schedule, OPGEN_SCATTER_UPDATES) ? OPGEN_SCATTER_UPDATES : OPGEN_SCATTER_ROWS;
}

static opgen_status launch_scatter(const void *schedule, const opgen_plan *plan) {
    opgen_layout buffer;
    const opgen_axes *axes = &opgen_layout_of(plan, &buffer)->kept;
    Step step;
    start_scatter(&step, schedule, plan, kernel_of(schedule));
    return (kernel_of(schedule) == OPGEN_SCATTER_ROWS ? launch_rows : launch_updates)(&step, axes);
}

static opgen_status launch_sweep(const void *schedule, const opgen_plan *plan,
                                 const opgen_accumulators *floats) {
    Step step;
    opgen_start_step(&step, schedule, plan, OPGEN_SCATTER_SWEEP);
    PUT(&step, opgen_accumulators, *floats);
    return opgen_launch_step(&step, divide_up(floats->target.size, OPGEN_THREADS));
}

// The first sweep writes only the floats, so a kernel that is missing still spoils nothing.
opgen_status opgen_schedule_scatter(const Schedule *schedule, const opgen_plan *plan) {
    opgen_scatterer how = {schedule->traits->widened, launch_scatter, launch_sweep, schedule};
    return opgen_scatter(plan, &how);
}
