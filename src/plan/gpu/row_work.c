// How a ROW is dealt out: to which kernel, and in what teams and pieces.
#include "gpu.h"

enum { WARP = 32, CHUNK = 16, MOST_RESIDENT_THREADS = 1024 };
enum { MOST_STEPS = 32 }; // of a thread through its stretch, since it has a bit for each

static int64_t round_up(int64_t x, int64_t step) {
    return divide_up(x, step) * step;
}

static int64_t clamped(int64_t x, int64_t least, int64_t most) {
    return smaller(larger(x, least), most);
}

// Between neighbours in a row: of the first input that moves along it, or else of an output.
static int leading_array(const opgen_plan *plan) {
    const opgen_op *op = plan->op;
    int found = -1;
    for (int arg = op->arg_count - 1; arg >= 0; arg--)
        if (has_extent(op, arg, OPGEN_EXTENT_ELEMENT) &&
            (found < 0 || (role_of(op, arg) != OPGEN_OUT && plan->layout->folded.stride[0][arg]) ||
             !plan->layout->folded.stride[0][found]))
            found = arg;
    return found;
}

// Whether neighbours in a row lie a sector or more apart.
static bool lies_across(const opgen_plan *plan) {
    int arg = leading_array(plan);
    return plan->n == 1 ||
           magnitude(plan->layout->folded.stride[0][arg]) * size_of(plan->types[arg]) >= SECTOR;
}

// Whether each pack of so many neighbours along the first of `inner` is contiguous and aligned.
static bool has_whole_packs(const opgen_plan *plan, int arg, const opgen_axes *inner,
                            const opgen_axes *outer, int width) {
    return inner->stride[0][arg] == 1 && misalignment(plan, arg, width) == 0 &&
           opgen_steps_by_packs(inner, 1U << arg, width, 1) &&
           opgen_steps_by_packs(outer, 1U << arg, width, 0);
}

// ---- The staged kernel --------------------------------------------------------------------------

// Of one position, in all the arrays that have that extent and are, or are not, only written.
static int bytes_in(const opgen_plan *plan, opgen_extent extent, bool is_out) {
    int bytes = 0;
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (has_extent(plan->op, arg, extent) && (role_of(plan->op, arg) == OPGEN_OUT) == is_out)
            bytes += (int)size_of(plan->types[arg]);
    return bytes;
}

// What a thread takes of its row. With nothing to store, its fixed costs weigh more.
static int64_t thread_share(const opgen_plan *plan, const opgen_row_needs *needs, int bytes) {
    bool stores = bytes_in(plan, OPGEN_EXTENT_ELEMENT, true) > 0;
    int64_t share = (stores ? OPGEN_ROW_THREAD_BYTES : OPGEN_ROW_READER_BYTES) / bytes;
    return clamped(share, needs->along, MOST_STEPS * needs->along);
}

// Each of its stores fills a sector.
static int64_t smallest_team(const opgen_plan *plan, const opgen_row_needs *needs) {
    int64_t team = OPGEN_SMALLEST_ROW_TEAM;
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (has_extent(plan->op, arg, OPGEN_EXTENT_ELEMENT) && is_written(plan->op, arg))
            team = larger(team, SECTOR / (needs->along * size_of(plan->types[arg])));
    return team;
}

static void seat_in_warps(const opgen_plan *plan, const opgen_row_needs *needs, int bytes, int64_t threads,
                          opgen_row_work *work) {
    int64_t least = smaller(smallest_team(plan, needs), power_below(divide_up(plan->n, 2LL * needs->along)));
    work->teams.team = (int)larger(power_above(threads), least);
    int64_t that_fit = power_below(OPGEN_ROW_BLOCK_BYTES / ((plan->n + CHUNK) * bytes));
    work->teams.items = (int)clamped(that_fit, WARP / work->teams.team, OPGEN_FEWEST_ROW_THREADS / work->teams.team);
    work->parts = 1;
    work->stretch = (int)plan->n;
}

// Long columns do not stay in the L1 cache, unless several rows read each part together.
static int rows_that_share(const opgen_plan *plan) {
    int64_t bytes = plan->n * bytes_in(plan, OPGEN_EXTENT_COLUMN, false);
    return bytes > OPGEN_ROW_CACHED_BYTES ? OPGEN_ROW_SHARERS : 1;
}

// Returns whether the blocks of a row can meet.
static bool seat_in_blocks(const opgen_plan *plan, const opgen_row_needs *needs, int bytes,
                           int64_t warps, opgen_row_work *work) {
    int64_t room = opgen_queue_device(plan->queue)->shared_bytes * 3 / 4, row = plan->n * bytes;
    int64_t most = needs->has_cluster_code ? OPGEN_LARGEST_CLUSTER : 1;
    int items = rows_that_share(plan);
    while (items > 1 && row * items > most * OPGEN_ROW_BLOCK_BYTES)
        items /= 2;
    int64_t splits = divide_up(row * items, OPGEN_ROW_PIECE_BYTES);
    int64_t most_parts = OPGEN_MOST_ROW_THREADS / WARP / items, step = (int64_t)WARP * needs->along;
    room = smaller(room, most_parts * items * step * MOST_STEPS * bytes);
    if (row * items <= smaller(OPGEN_ROW_BLOCK_BYTES, room))
        splits = 1;
    else if (needs->state > 0 && divide_up(row * items, most) <= room)
        splits = smaller(splits, most);
    work->teams.team = WARP;
    work->teams.items = items;
    work->parts = (int)smaller(divide_up(warps, splits), most_parts);
    work->stretch = (int)round_up(divide_up(plan->n, splits * work->parts), step);
    return splits <= most;
}

// Small enough for short rows to reach clusters and rounds.
static bool seat_for_tests(const opgen_plan *plan, const opgen_row_needs *needs, opgen_row_work *work) {
    work->teams.team = WARP;
    work->teams.items = work->parts = 2;
    work->stretch = 2 * CHUNK;
    return needs->has_cluster_code && plan->n <= OPGEN_LARGEST_CLUSTER * 4 * CHUNK;
}

static void cut_for_staging(const opgen_plan *plan, const opgen_row_needs *needs, int bytes,
                            opgen_row_work *work) {
    int64_t threads = divide_up(plan->n, thread_share(plan, needs, bytes));
    bool can_meet = true;
    if (is_forced(plan, OPGEN_FORCE_SPLIT))
        can_meet = seat_for_tests(plan, needs, work);
    else if (threads > WARP)
        can_meet = seat_in_blocks(plan, needs, bytes, divide_up(threads, WARP), work);
    else
        seat_in_warps(plan, needs, bytes, threads, work);
    work->piece = (int64_t)work->parts * work->stretch;
    work->threads = work->teams.items * work->parts * work->teams.team;
    work->teams.splits = (int)divide_up(plan->n, work->piece);
    work->teams.groups = divide_up(work->rows, work->teams.items);
    work->meeting.blocks = needs->state > 0 && can_meet ? work->teams.splits : 1;
}

static void plan_meeting(const opgen_row_needs *needs, opgen_row_work *work) {
    opgen_meeting *meeting = &work->meeting;
    meeting->lanes = work->teams.team;
    meeting->posts = work->parts * meeting->blocks;
    meeting->post_lanes = (int)smaller(power_below(meeting->posts), WARP);
    meeting->all_posts = work->teams.items * meeting->posts;
    meeting->room = meeting->all_posts * needs->state;
    work->tile_start = meeting->posts > 1 ? (int)round_up(CHUNK + 2 * meeting->room, 128) : 0;
}

static bool is_staged(const opgen_op *op, int arg) {
    return has_extent(op, arg, OPGEN_EXTENT_ELEMENT) && role_of(op, arg) != OPGEN_OUT;
}

static void sort_arrays(const opgen_plan *plan, int width, opgen_row_work *work) {
    const opgen_axes *folded = &plan->layout->folded, *kept = &plan->layout->kept;
    for (int arg = 0; arg < plan->op->arg_count; arg++) {
        if (!is_walked(plan->op, arg) || folded->stride[0][arg] != 1)
            continue;
        int chunk = CHUNK / (int)size_of(plan->types[arg]);
        work->contiguous |= 1U << arg;
        if (has_whole_packs(plan, arg, folded, kept, width))
            work->whole |= 1U << arg;
        if (is_staged(plan->op, arg) && !has_whole_packs(plan, arg, folded, kept, chunk))
            work->unaligned |= 1U << arg;
    }
}

// Each array has whole chunks, and one to spare. Teams of under eight lanes read shared memory side
// by side, and so start in different banks.
static int pitch_of(const opgen_plan *plan, int width, const opgen_row_work *work) {
    int64_t unit = width;
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (is_staged(plan->op, arg) || has_extent(plan->op, arg, OPGEN_EXTENT_COLUMN))
            unit = larger(unit, CHUNK / size_of(plan->types[arg]));
    int64_t length = work->stretch + unit;
    if (work->teams.team >= 8)
        return (int)round_up(length, unit);
    unit = larger(unit, work->teams.team * width);
    return (int)((divide_up(length, unit) | 1) * unit);
}

// As many as are resident at once.
static int64_t staged_slots(const opgen_plan *plan, const opgen_row_work *work) {
    int64_t by_memory = opgen_queue_device(plan->queue)->shared_bytes / (work->shared_bytes + 1024);
    int64_t each = smaller(by_memory, MOST_RESIDENT_THREADS / work->threads);
    return larger(each * processors(plan) / work->teams.splits, 1);
}

static void plan_prefetching(const opgen_plan *plan, opgen_row_work *work) {
    int64_t groups = staged_slots(plan, work) * OPGEN_ROW_AHEAD / 100;
    if (groups == 0 || plan->layout->kept.rank > 1 || work->teams.team < WARP)
        return;
    work->ahead = (uint32_t)(groups * work->teams.items);
    work->prefetching = (uint32_t)larger(work->teams.groups - groups - 1, 0);
}

static void shape_staged(const opgen_plan *plan, const opgen_row_needs *needs, opgen_row_work *work) {
    int held = needs->element + needs->sum;
    int bytes = held ? held : CHUNK / needs->along; // with nothing to stage, as if an output were
    cut_for_staging(plan, needs, bytes, work);
    plan_meeting(needs, work);
    sort_arrays(plan, needs->along, work);
    work->splits = opgen_short_divisor_of(work->teams.splits);
    work->last_piece = (int)(work->n - (work->teams.splits - 1) * work->piece);
    work->last_items = (int)(work->rows - (work->teams.groups - 1) * work->teams.items);
    work->pitch = pitch_of(plan, needs->along, work);
    work->log_items = log2_up(work->teams.items);
    work->room = work->teams.items * work->parts * work->pitch;
    work->shared_bytes = work->tile_start + work->room * held;
    plan_prefetching(plan, work);
}

// ---- The general kernel -------------------------------------------------------------------------

static int64_t packs_of_rows(const opgen_axes *kept, int width) {
    return kept->size ? kept->size / kept->extent[0] * divide_up(kept->extent[0], width) : 0;
}

static uint32_t whole_across(const opgen_plan *plan, int width) {
    const opgen_layout *layout = plan->layout;
    uint32_t whole = 0;
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (is_walked(plan->op, arg) && has_whole_packs(plan, arg, &layout->kept, &layout->folded, width))
            whole |= 1U << arg;
    return whole;
}

static void seat_in_general(const opgen_plan *plan, const opgen_row_needs *needs, opgen_row_work *work) {
    opgen_teams *teams = &work->teams;
    teams->across = lies_across(plan);
    int64_t most = teams->across ? OPGEN_LARGEST_TEAM_ACROSS : OPGEN_THREADS;
    // Each item has a partial row of the sums.
    int64_t least = needs->sum ? power_above(divide_up(OPGEN_THREADS * plan->n, OPGEN_MOST_SUMS)) : 1;
    int64_t team = smaller(power_below(larger(plan->n / OPGEN_ROW_STEPS, 1)), most);
    teams->team = (int)clamped(team, least, OPGEN_THREADS);
    teams->items = OPGEN_THREADS / teams->team;
    teams->groups = divide_up(packs_of_rows(&plan->layout->kept, needs->across), teams->items);
}

static void shape_general(const opgen_plan *plan, const opgen_row_needs *needs, opgen_row_work *work) {
    seat_in_general(plan, needs, work);
    int64_t steps = is_forced(plan, OPGEN_FORCE_SPLIT) ? 3 : OPGEN_MOST_ROW_STEPS;
    int64_t splits = smaller(divide_up(plan->n, work->teams.team * steps), OPGEN_MOST_ROW_SPLITS);
    work->piece = round_up(divide_up(plan->n, splits), work->teams.team);
    work->teams.splits = (int)divide_up(plan->n, work->piece);
    work->shared_bytes = work->teams.team > 1 ? OPGEN_THREADS * needs->across * needs->state : 0;
    work->whole = whole_across(plan, needs->across);
}

static int64_t general_slots(const opgen_plan *plan, const opgen_row_work *work) {
    int64_t sum_rows = smaller(OPGEN_MOST_SUM_ROWS, OPGEN_MOST_SUMS / plan->n);
    return larger(sum_rows / work->teams.items, 1);
}

// ---- The short kernel ---------------------------------------------------------------------------

static void shape_short(const opgen_plan *plan, const opgen_row_needs *needs, opgen_row_work *work) {
    const opgen_axes *kept = &plan->layout->kept;
    int64_t groups = divide_up(packs_of_rows(kept, needs->along), OPGEN_THREADS);
    work->teams = (opgen_teams){true, OPGEN_THREADS, 1, 1, groups};
    work->piece = plan->n;
    work->whole = whole_across(plan, needs->along);
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (is_walked(plan->op, arg) && plan->layout->folded.stride[0][arg] == 1 &&
            kept->stride[0][arg] == plan->n && misalignment(plan, arg, needs->along) == 0 &&
            opgen_steps_by_packs(kept, 1U << arg, needs->along, 1))
            work->interleaved |= 1U << arg;
}

// ---- Choosing among them ------------------------------------------------------------------------

static opgen_row_kernel kernel_for(const opgen_plan *plan, const opgen_row_needs *needs) {
    if (plan->layout->folded.rank > 1 || is_forced(plan, OPGEN_FORCE_ACROSS))
        return OPGEN_ROW_GENERAL;
    bool must_stage = is_forced(plan, OPGEN_FORCE_ALONG);
    if (plan->n == needs->short_length && !must_stage)
        return OPGEN_ROW_SHORT;
    bool suits_staging = must_stage || (!lies_across(plan) && plan->n >= OPGEN_ROW_SHORTEST_STAGED);
    return suits_staging && !plan->op->is_ordered ? OPGEN_ROW_STAGED : OPGEN_ROW_GENERAL;
}

static void plan_sums(const opgen_plan *plan, const opgen_row_needs *needs, opgen_row_work *work) {
    if (work->kernel == OPGEN_ROW_STAGED) {
        work->sum_rows = work->slots = smaller(work->slots, staged_slots(plan, work));
        return;
    }
    work->slots = smaller(work->slots, general_slots(plan, work));
    work->sum_rows = smaller(work->slots * work->teams.items,
                             packs_of_rows(&plan->layout->kept, needs->across));
}

opgen_row_work opgen_shape_row_work(const opgen_plan *plan, const opgen_row_needs *needs) {
    static void (*const shapers[])(const opgen_plan *, const opgen_row_needs *, opgen_row_work *) = {
        [OPGEN_ROW_STAGED] = shape_staged,
        [OPGEN_ROW_GENERAL] = shape_general,
        [OPGEN_ROW_SHORT] = shape_short,
    };
    opgen_row_work work = {.kernel = kernel_for(plan, needs),
                           .is_ordered = plan->op->is_ordered,
                           .threads = OPGEN_THREADS,
                           .n = plan->n,
                           .rows = plan->layout->kept.size,
                           .meeting.blocks = 1};
    shapers[work.kernel](plan, needs, &work);
    work.log_team = log2_up(work.teams.team);
    work.has_rounds = needs->state > 0 && work.teams.splits > work.meeting.blocks;
    work.slots = work.teams.groups;
    if (needs->sum > 0)
        plan_sums(plan, needs, &work);
    return work;
}
