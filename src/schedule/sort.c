// A SORT's launches. gpu/sort/ explains the kernels.
#include "schedule.h"

typedef struct {
    const Schedule *schedule;
    const opgen_plan *plan;
    opgen_sort_work work; // for as many rows as one round of launches takes
    int64_t rank_bytes;
} Job;

static opgen_status launch(const Job *job, opgen_kernel_id kernel, opgen_sort_work work,
                           int64_t blocks, int64_t shared_bytes) {
    const Group arguments = {job->schedule->traits->arguments, 0};
    Step step;
    opgen_start_step(&step, job->schedule, job->plan, kernel);
    PUT(&step, opgen_sort_work, work);
    opgen_put_group(&step, arguments);
    opgen_put_strides(&step, arguments, job->plan->layout->folded.stride[0]);
    opgen_put_axes(&step, arguments, &job->plan->layout->kept, 0);
    step.launch.shared_bytes = (unsigned)shared_bytes;
    return opgen_launch_step(&step, blocks);
}

static int64_t array_bytes(const Job *job) {
    return round_up(job->work.capacity * job->rank_bytes, 16);
}

// A queue keeps its scratch, and so lends only a little of that.
static opgen_status with_memory(const Job *job, int64_t bytes, opgen_borrower work) {
    const opgen_plan *plan = job->plan;
    if (plan->is_trial)
        return work(job, NULL);
    return (bytes <= tuned(plan)->most_sort_scratch ? opgen_with_scratch : opgen_with_temporary)(
        plan->queue, plan->op->name, bytes, work, job);
}

// ---- Rows that fit a tile -----------------------------------------------------------------------

// A small call spreads over more blocks, but no warp is left with half its work.
static opgen_status sort_in_tiles(Job *job) {
    opgen_sort_work *work = &job->work;
    work->log_length = log2_up(work->n);
    int64_t most = OPGEN_SORTED_TILE >> work->log_length;
    work->piece = (uint32_t)clamped(work->rows / processors(job->plan),
                                    larger(most * WARP / OPGEN_THREADS, 1), most);
    return launch(job, OPGEN_SORT_ROWS, *work, divide_up(work->rows, work->piece),
                  OPGEN_PADDED_TILE * job->rank_bytes);
}

// ---- The first few ------------------------------------------------------------------------------

// By three and a half standard deviations, which it rounds up.
static int64_t with_margin(int64_t count) {
    int64_t margin = 0;
    while (4 * margin * margin < 49 * count)
        margin++;
    return count + margin;
}

// The rank in a piece's sample that is likely to bound all that is stored. Eight more are enough
// for any sorted piece.
static int64_t sampled_rank(const opgen_sort_work *work, int64_t piece) {
    int64_t expected = divide_up((int64_t)work->stored * OPGEN_SORTED_TILE, piece);
    return smaller(larger(with_margin(expected), expected + 9), OPGEN_SORTED_TILE);
}

// Whether more than a tile may well precede a piece's guess. No piece of 2^17 does that.
static bool may_overflow(const opgen_sort_work *work, int64_t piece) {
    return piece > 1 << 17 && with_margin(sampled_rank(work, piece)) * piece >
                                  (int64_t)OPGEN_SORTED_TILE * OPGEN_SORTED_TILE;
}

// Enough to fill the GPU, if each can be far longer than what it keeps.
static int64_t count_pieces(const Job *job, int64_t length) {
    const opgen_tuning *tuning = tuned(job->plan);
    const opgen_sort_work *work = &job->work;
    int64_t shortest = larger(tuning->shortest_sort_piece, 64 * (int64_t)work->stored);
    int64_t pieces = clamped(processors(job->plan) * tuning->sort_blocks / work->rows, 1,
                             larger(length / shortest, 1));
    while (may_overflow(work, divide_up(length, pieces)))
        pieces += pieces / 4 + 1;
    return pieces;
}

static opgen_status launch_selections(const void *context, void *memory) {
    const Job *job = context;
    opgen_sort_work work = job->work;
    for (int turn = 0;; turn = !turn) {
        work.pieces = (uint32_t)count_pieces(job, work.length);
        work.sampled = (uint32_t)sampled_rank(&work, work.length / work.pieces);
        bool is_last = work.pieces == 1 || work.stored == 0;
        work.to = is_last || !memory ? NULL : (char *)memory + turn * array_bytes(job);
        TRY(launch(job, OPGEN_SORT_FIRST, work, work.rows * work.pieces,
                   OPGEN_PADDED_TILE * job->rank_bytes));
        if (is_last)
            return OPGEN_OK;
        work.from = work.to;
        work.length = work.pieces * work.stored;
    }
}

static opgen_status select_first(Job *job) {
    opgen_sort_work *work = &job->work;
    int64_t pieces = count_pieces(job, work->n),
            loose = work->stored + tuned(job->plan)->sort_slack;
    work->length = work->n;
    work->most_sorted = (uint32_t)(loose <= OPGEN_THREADS ? loose : power_above(work->stored));
    work->capacity = pieces > 1 ? work->rows * pieces * work->stored : 0;
    return with_memory(job, 2 * array_bytes(job), launch_selections);
}

// ---- Long rows ----------------------------------------------------------------------------------

static int64_t count_blocks_of_counts(const opgen_sort_work *work) {
    return work->rows * work->passes + 1;
}

static opgen_status launch_passes(const Job *job, opgen_sort_work work, char *arrays) {
    opgen_sort_work clearing = work;
    clearing.passes = 0;
    TRY(launch(job, OPGEN_SORT_COUNTS, clearing, count_blocks_of_counts(&work), 0));
    work.pieces = (uint32_t)clamped(
        processors(job->plan) * tuned(job->plan)->counting_blocks / work.rows, 1, work.tiles);
    work.to = job->schedule->traits->has_plain_key ? NULL : arrays + array_bytes(job);
    TRY(launch(job, OPGEN_SORT_COUNTS, work, work.rows * work.pieces,
               (int64_t)sizeof(uint32_t) * work.passes * OPGEN_RADIX));
    for (; work.pass < work.passes; work.pass++) {
        work.from = work.to;
        work.to = work.pass + 1 < work.passes ? arrays + work.pass % 2 * array_bytes(job) : NULL;
        TRY(launch(job, OPGEN_SORT_DIGITS, work, work.rows * work.tiles,
                   config_of(job->schedule, OPGEN_SORT_DIGITS)->tile * job->rank_bytes));
    }
    return OPGEN_OK;
}

static int64_t status_bytes(const opgen_sort_work *work) {
    return work->rows * work->tiles * OPGEN_RADIX * (int64_t)sizeof *work->status;
}

static int64_t count_bytes(const opgen_sort_work *work) {
    return count_blocks_of_counts(work) * OPGEN_RADIX * (int64_t)sizeof *work->counts;
}

static opgen_status launch_rounds(const void *context, void *memory) {
    static char unused; // by a trial
    const Job *job = context;
    opgen_sort_work work = job->work;
    char *start = memory ? memory : &unused,
         *arrays = start + status_bytes(&work) + count_bytes(&work);
    work.status = (uint64_t *)start;
    work.counts = (uint32_t *)(start + status_bytes(&work));
    for (int64_t all = job->plan->layout->kept.size; work.first_row < all;
         work.first_row += work.rows) {
        work.rows = smaller(work.rows, all - work.first_row);
        TRY(launch_passes(job, work, arrays));
    }
    return OPGEN_OK;
}

static opgen_status sort_by_digits(Job *job) {
    const opgen_plan *plan = job->plan;
    const opgen_traits *traits = job->schedule->traits;
    opgen_sort_work *work = &job->work;
    int64_t stretches = plan->op->is_ragged ? plan->operands[plan->op->offsets].size + 1 : 1;
    work->passes = traits->key_bytes + (int)divide_up(log2_up(stretches), 8);
    work->tiles = (uint32_t)divide_up(work->n, config_of(job->schedule, OPGEN_SORT_DIGITS)->tile);
    work->rows = clamped(tuned(plan)->sorted_at_once / work->n, 1, work->rows);
    work->capacity = work->rows * work->n;
    int64_t arrays = traits->has_plain_key ? smaller(work->passes - 1, 2) : 2;
    return with_memory(job, status_bytes(work) + count_bytes(work) + arrays * array_bytes(job),
                       launch_rounds);
}

// ---- Choosing -----------------------------------------------------------------------------------

opgen_status opgen_schedule_sort(const Schedule *schedule, const opgen_plan *plan) {
    const opgen_tuning *tuning = tuned(plan);
    int64_t n = plan->n, stored = opgen_count_stored(plan->op, plan->operands, n);
    Job job = {schedule,
               plan,
               {.rows = plan->layout->kept.size, .n = (uint32_t)n, .stored = (uint32_t)stored},
               schedule->traits->key_bytes > 4 ? 12 : 8};
    bool fits_tile = n <= tuning->longest_tiled_sort && !plan->op->is_ragged;
    bool selects = plan->op->has_first && stored <= OPGEN_SORTED_TILE / 2 &&
                   (!fits_tile || (n > tuning->longest_unselected_row && stored <= n / 4));
    return selects ? select_first(&job) : fits_tile ? sort_in_tiles(&job) : sort_by_digits(&job);
}
