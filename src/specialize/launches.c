// A specialised call's launches: one, or else one for each pass and one for the outputs; and then
// those that fold any partial outputs.
#include "draft.h"

#include <string.h>

enum { MOST_LAUNCHES = 16 };

typedef struct {
    Draft passes, last; // the first is used only if each pass is a launch
    Strides pass_strides[MOST_COLUMNS], last_strides[MOST_COLUMNS];
    int pass_count; // of such launches
    opgen_kernel *kernels[MOST_LAUNCHES], *folder;
    opgen_members arguments;
    int64_t rows, splits;
    bool has_started;
} Job;

static bool is_partial(const Draft *draft, int arg) {
    return draft->tile.arrays[OPGEN_TILE_ARGUMENTS + arg].use == OPGEN_USE_PARTIAL;
}

// Passes go to and fro, so that each starts with what the last has left in the L2 cache.
static void choose_pass(Job *job, int pass) {
    opgen_tile *tile = &job->passes.tile;
    tile->pass = (int16_t)pass;
    tile->runs_back = (int16_t)(tile->loop_axis != OPGEN_NO_AXIS && (job->pass_count - pass) % 2 &&
                                has_trait(job->passes.plan->op, OPGEN_MAPS_ROWS));
}

// ---- Scratch memory -----------------------------------------------------------------------------

typedef struct {
    char *next; // NULL, while the bytes are only counted
    size_t bytes;
} Memory;

static char *take(Memory *memory, int64_t bytes) {
    size_t start = memory->bytes;
    memory->bytes += round_up(bytes, PACK_BYTES);
    return memory->next ? memory->next + start : NULL;
}

static void describe_partials(const Draft *draft, int arg, Memory *memory, Partials *partials) {
    opgen_start_partials(partials, draft->plan, arg);
    for (const Axis *axis = draft->axes; axis < draft->axes + draft->rank; axis++)
        if (axis->strides[arg] != 0)
            opgen_add_partial_axis(partials, axis->extent, axis->strides[arg]);
    opgen_add_partial_axis(partials, opgen_count_parts(draft, arg), 0);
    partials->data = take(memory, partials->bytes);
    partials->spare = take(memory, opgen_spare_bytes(partials));
}

typedef struct {
    char *states[2], *results;
    int count;
    Partials partials[OPGEN_MAX_ARGS];
} Scratch;

static size_t lay_out(const Job *job, char *start, Scratch *scratch) {
    const Draft *last = &job->last;
    Memory memory = {start, 0};
    int64_t rows = job->pass_count ? job->rows : 0;
    for (int turn = 0; turn < 2; turn++)
        scratch->states[turn] =
            take(&memory, (turn < job->pass_count) * rows * job->splits * last->needs.state_bytes);
    scratch->results = take(&memory, 2 * rows * last->needs.result_bytes);
    scratch->count = 0;
    for (int arg = 0; job->folder && arg < last->plan->op->arg_count; arg++)
        if (is_partial(last, arg))
            describe_partials(last, arg, &memory, &scratch->partials[scratch->count++]);
    return memory.bytes;
}

// ---- Launching ----------------------------------------------------------------------------------

static void put_grid(Step *step, const Job *job, const Draft *draft, const Scratch *scratch,
                     int pass) {
    const opgen_tile *tile = &draft->tile;
    opgen_tile_grid *grid = RESERVE(step, opgen_tile_grid, 1);
    *grid = (opgen_tile_grid){.tiles = tile->loop_axis == OPGEN_NO_AXIS
                                           ? 0
                                           : (uint32_t)tiles_along(draft, tile->loop_axis),
                              .ahead = (uint32_t)draft->ahead,
                              .splits = (int)job->splits,
                              .rows = job->rows,
                              .earlier_states = scratch->states[!(pass % 2)],
                              .states = scratch->states[pass % 2],
                              .results = scratch->results};
    FOR_EACH_TILE_AXIS (a)
        grid->extent[a] = draft->axes[a].extent;
    for (int a = 0; a < draft->rank; a++)
        PUT(step, opgen_short_divisor, opgen_short_divisor_of(draft->axes[a].clusters));
}

static opgen_status launch(Job *job, const opgen_plan *plan, const Scratch *scratch, int pass) {
    static const char *const names[] = {
#define OPGEN_KIND(name, word, ...) [OPGEN_##name] = #word "_specialized",
#include <opgen/kinds.def>
    };
    bool is_last = pass == job->pass_count;
    const Draft *draft = is_last ? &job->last : &job->passes;
    Step step;
    opgen_open_step(&step, plan, names[plan->op->kind], threads_of(&draft->tile));
    step.launch.kernel = job->kernels[pass];
    step.launch.cluster = cluster_of(&draft->tile);
    if (draft->tile.prefetch == OPGEN_PREFETCH_TO_SHARED)
        step.launch.shared_bytes = (unsigned)opgen_staged_bytes(draft);
    put_grid(&step, job, draft, scratch, pass);
    for (int column = 0; column < draft->tile.columns; column++)
        memcpy(RESERVE(&step, int64_t, draft->rank),
               (is_last ? job->last_strides : job->pass_strides)[column],
               draft->rank * sizeof(int64_t));
    opgen_put_group(&step, (Group){job->arguments, 1ULL << OPGEN_POSITION | 1ULL << OPGEN_COUNT |
                                                       1ULL << OPGEN_REQUIREMENTS});
    TRY(opgen_submit_step(&step, clusters_of(draft) * (int64_t)step.launch.cluster));
    job->has_started = true;
    return OPGEN_OK;
}

static opgen_status launch_all(const void *context, void *memory) {
    Job *job = (Job *)context;
    Scratch scratch;
    lay_out(job, memory, &scratch);
    opgen_plan plan = *job->last.plan;
    opgen_operand operands[OPGEN_MAX_ARGS];
    if (scratch.count > 0)
        plan.operands = memcpy(operands, plan.operands, plan.op->arg_count * sizeof *operands);
    for (const Partials *own = scratch.partials; own < scratch.partials + scratch.count; own++)
        operands[own->arg].data = own->data;
    for (int pass = 0; pass <= job->pass_count; pass++)
        TRY(launch(job, &plan, &scratch, pass));
    const Folder folder = {opgen_launch_folds, job->folder};
    return opgen_fold_partials(&plan, &folder, scratch.partials, scratch.count);
}

// ---- Choosing -----------------------------------------------------------------------------------

static const char *obstacle_in(const opgen_plan *plan) {
    const opgen_op *op = plan->op;
    if (!has_trait(op, OPGEN_SPECIALIZES))
        return "its kind has kernels for any layout alone";

    if (plan->count > 1)
        return "the lists of a batch share a launch";
    if (opgen_queue_device(plan->queue)->forced)
        return "another kernel is forced";
    if (op->is_ragged || op->is_ordered)
        return op->is_ragged ? "it has segments" : "it folds in order";
    if (plan->layout && plan->layout->folded.rank >= OPGEN_TILE_RANK)
        return "its rows lie along more than two axes";
    if (plan->n == 0 || (plan->layout && plan->layout->kept.size == 0))
        return "it is empty";
    for (int arg = 0; arg < op->arg_count; arg++)
        if (is_walked(op, arg) && opgen_is_compound(opgen_types[plan->types[arg]].class))
            return "its elements are complex numbers or structs";
    return NULL;
}

static const char *shape(Draft *draft, const Site *site, const opgen_layout *layout) {
    static const char *(*const shapers[OPGEN_COUNT_OF(opgen_kinds)])(Draft *) = {
        [OPGEN_MAP] = opgen_shape_map,
        [OPGEN_REDUCE] = opgen_shape_reduce,
        [OPGEN_SCAN] = opgen_shape_scan,
        [OPGEN_ROW] = opgen_shape_row,
    };
    const opgen_plan *plan = draft->plan;
    draft->needs = site->variant->needs;
    draft->size = layout->kept.size * layout->folded.size;
    draft->folds = plan->folds | (column_sums_of(plan->op) & ~plan->absent);
    memset(&draft->tile, 0, offsetof(opgen_tile, arrays));
    draft->ahead = 0;
    draft->tile.loop_axis = OPGEN_NO_AXIS;
    draft->tile.pass = OPGEN_ALL_PASSES;

    opgen_arrange_axes(draft, layout);
    return shapers[plan->op->kind](draft);
}

static const char *find_pass_kernels(Job *job, const Site *site) {
    job->pass_count = job->last.needs.passes;
    if (job->pass_count >= MOST_LAUNCHES)
        return "its rows are long, and it has many passes";
    job->passes = job->last;
    FOR_EACH_TILE_AXIS (a)
        job->splits *= job->passes.axes[a].is_folded ? job->passes.axes[a].clusters : 1;
    opgen_shape_last_launch(&job->last);
    job->last.tile.pass = (int16_t)job->pass_count;
    job->passes.folds = 0;
    opgen_describe_arrays(&job->passes, job->pass_strides);
    const char *failure = NULL;
    for (int pass = 0; !failure && pass < job->pass_count; pass++) {
        choose_pass(job, pass);
        failure = opgen_find_specialized(site, &job->passes.tile, &job->kernels[pass]);
    }
    return failure;
}

// All of them first, so that a call which cannot have one has written nothing.
static const char *find_kernels(Job *job, const Site *site) {
    Draft *last = &job->last;
    job->pass_count = 0;
    job->splits = 1;
    job->folder = NULL;
    const char *failure = last->tile.pass == OPGEN_ALL_PASSES ? NULL : find_pass_kernels(job, site);
    if (failure || clusters_of(last) > INT32_MAX / OPGEN_LARGEST_CLUSTER)
        return failure ? failure : "it has too many rows";
    opgen_describe_arrays(last, job->last_strides);
    for (int arg = 0; !failure && !job->folder && arg < last->plan->op->arg_count; arg++)
        failure = is_partial(last, arg) ? opgen_find_folder(site, &job->folder) : NULL;
    return failure ? failure
                   : opgen_find_specialized(site, &last->tile, &job->kernels[job->pass_count]);
}

static opgen_status run(const Site *site, const opgen_plan *plan, const char **obstacle) {
    const opgen_op *listed = site->request.op;
    opgen_layout buffer;
    const opgen_layout *layout = opgen_layout_of(plan, &buffer);
    Job job;
    job.last.plan = plan;
    job.last.largest_cluster = site->request.architecture >= 90 ? tuned(plan)->largest_cluster : 1;
    job.arguments = (1ULL << plan->op->arg_count) - (1ULL << listed->arg_count) +
                    (1ULL << (listed->arg_count - listed->choice_count)) - 1;
    job.rows = layout->kept.size;
    job.has_started = false;
    for (;; job.last.largest_cluster /= 2) {
        if ((*obstacle = shape(&job.last, site, layout)) ||
            (*obstacle = find_kernels(&job, site)) || plan->is_trial)
            return OPGEN_OK;
        Scratch scratch;
        opgen_status status = opgen_with_scratch(plan->queue, listed->name,
                                                 lay_out(&job, NULL, &scratch), launch_all, &job);
        // A smaller GPU, or a part of one, may have no room for the cluster.
        if (status != OPGEN_ERROR_UNSUPPORTED || job.has_started || job.last.largest_cluster == 1)
            return status;
    }
}

// Out of line, so that most calls do not have its stack.
__attribute__((noinline)) static opgen_status
run_rewritten(const Site *site, const opgen_plan *plan, const char **obstacle) {
    Rewritten rewritten;
    return run(site, opgen_rewrite(plan, &rewritten), obstacle);
}

opgen_status opgen_run_specialized(const opgen_plan *plan, const char **obstacle) {
    Site site;
    if ((*obstacle = obstacle_in(plan)) || (*obstacle = opgen_find_site(plan, &site)))
        return OPGEN_OK;
    return (updated_rows_of(plan->op) ? run_rewritten : run)(&site, plan, obstacle);
}
