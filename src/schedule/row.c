// A ROW's launches: two for each pass that is a round, one for the outputs, and one that adds up
// the partial rows of any `out column`.
#include "schedule.h"

typedef struct {
    const Schedule *schedule;
    const opgen_plan *plan;
    opgen_row_work work;
    int64_t capacity;                // for the partial rows of each `out column`, in elements
    int64_t spares, results, states; // where those start in scratch memory, in bytes
} Job;

static opgen_status launch_pieces(const Job *job, opgen_row_round round) {
    const opgen_traits *traits = job->schedule->traits;
    const opgen_layout *layout = job->plan->layout;
    const opgen_row_work *work = &job->work;
    Group along = {traits->elements, traits->columns}, across = {traits->elements, traits->rows};
    Step step;
    opgen_start_step(&step, job->schedule, job->plan, work->kernel);
    PUT(&step, opgen_row_work, *work);
    opgen_put_group(&step, (Group){traits->arguments, 0});
    if (work->kernel != OPGEN_ROW_GENERAL) {
        opgen_put_strides(&step, along, layout->folded.stride[0]);
        opgen_put_axes(&step, across, &layout->kept, 0);
    } else {
        PUT(&step, opgen_packing,
            opgen_packing_of(job->plan, &layout->kept, step.config->width, false));
        opgen_put_axes(&step, across, &layout->kept, 0);
        opgen_put_axes(&step, along, &layout->folded, 0);
    }
    end_struct(&step);
    if (work->kernel != OPGEN_ROW_SEARCHED)
        PUT(&step, opgen_row_round, round);
    step.launch.threads = work->threads;
    step.launch.shared_bytes = work->shared_bytes;
    step.launch.cluster = work->cluster;
    return opgen_launch_step(&step, work->slots * work->thread_groups.splits);
}

static opgen_status launch_splits(const Job *job, opgen_row_round round) {
    Step step;
    opgen_start_step(&step, job->schedule, job->plan, OPGEN_ROW_SPLITS);
    PUT(&step, opgen_row_round, round);
    PUT(&step, int64_t, job->work.n);
    PUT(&step, int, job->work.thread_groups.splits);
    return opgen_launch_step(&step, job->work.rows);
}

// Only the GPU knows when a search is settled. The launches that follow then do nothing.
static opgen_status launch_pass(const Job *job, opgen_row_round round) {
    bool repeats = job->schedule->traits->row.repeated >> round.pass & 1;
    for (int left = repeats ? OPGEN_MOST_ROUNDS : 1; left > 0; left--) {
        TRY(launch_pieces(job, round));
        TRY(launch_splits(job, round));
    }
    return OPGEN_OK;
}

// A widened plan's sums stay in their compute types, in a dense buffer.
static opgen_status add_up_sums(const Job *job, char *memory) {
    const opgen_plan *plan = job->plan;
    const opgen_axes *folded = &plan->layout->folded;
    Partials all[OPGEN_MAX_ARGS], *partials = all;
    for (opgen_members left = job->schedule->traits->sums; left; left &= left - 1, partials++) {
        int arg = __builtin_ctzll(left);
        opgen_start_partials(partials, plan, arg);
        for (int axis = 0; axis < folded->rank; axis++)
            opgen_add_partial_axis(partials, folded->extent[axis], folded->stride[axis][arg]);
        opgen_add_partial_axis(partials, job->work.sum_rows, 0);
        partials->data = memory;
        partials->spare = memory + job->spares;
        partials->totals = partials->output;
        partials->output = plan->is_widened ? NULL : partials->output;
        memory += job->capacity * partials->element_size;
    }
    return opgen_fold_partials(plan, job->schedule->folder, all, (int)(partials - all));
}

static opgen_status launch_rounds(const void *context, void *scratch) {
    const Job *job = context;
    const opgen_traits *traits = job->schedule->traits;
    char *memory = scratch;
    opgen_row_round round = {.totals = memory, .capacity = job->capacity};
    if (job->work.has_rounds && job->work.rows > 0) {
        round.results = memory + job->results;
        round.states = memory + job->states;
        for (; round.pass < traits->row.passes; round.pass++)
            TRY(launch_pass(job, round));
        round.states = NULL;
    }
    if (job->work.rows > 0)
        TRY(launch_pieces(job, round));
    return traits->sums && !job->plan->is_trial ? add_up_sums(job, memory) : OPGEN_OK;
}

static opgen_status launch_within(Job *job, int largest_cluster) {
    opgen_row_needs needs = job->schedule->traits->row;
    needs.largest_cluster = largest_cluster;
    needs.has_staged = config_of(job->schedule, OPGEN_ROW_STAGED);
    needs.has_searched = config_of(job->schedule, OPGEN_ROW_SEARCHED);
    const opgen_row_work *work = &job->work;
    job->work = opgen_shape_row_work(job->plan, &needs);
    int64_t rows = work->has_rounds ? work->rows : 0;
    job->capacity = round_up(work->sum_rows * work->n, 8);
    job->spares = job->capacity * needs.sum;
    job->results = job->spares * (work->sum_rows > OPGEN_LONGEST_FOLD ? 2 : 1);
    job->states = job->results + rows * needs.results;
    return opgen_with_scratch(job->plan->queue, job->plan->op->name,
                              job->states + rows * work->thread_groups.splits * needs.state,
                              launch_rounds, job);
}

// A smaller GPU, or a part of one, may have no room for the cluster. Nothing has run then.
opgen_status opgen_schedule_row(const Schedule *schedule, const opgen_plan *plan) {
    Job job;
    job.schedule = schedule;
    job.plan = plan;
    opgen_status status =
        launch_within(&job, schedule->architecture >= 90 ? tuned(plan)->largest_cluster : 1);
    while (status == OPGEN_ERROR_UNSUPPORTED && job.work.cluster > 1)
        status = launch_within(&job, job.work.cluster / 2);
    return status;
}
