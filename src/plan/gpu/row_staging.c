// How a ROW's staged kernel cuts a row into stretches, and lays them out in shared memory.
#include "row_work.h"

enum { WARP = 32, CHUNK = 16, MOST_RESIDENT_THREADS = 1024 };
enum { MOST_STEPS = 32 }; // of a thread through its stretch, since it has a bit for each

static bool stores_elements(const opgen_plan *plan) {
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (has_extent(plan->op, arg, OPGEN_EXTENT_ELEMENT) && is_written(plan->op, arg))
            return true;
    return false;
}

static bool reads_columns(const opgen_plan *plan) {
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (has_extent(plan->op, arg, OPGEN_EXTENT_COLUMN) && !is_written(plan->op, arg))
            return true;
    return false;
}

// The most elements that a thread takes of its row, while there can be more threads.
static int64_t thread_share(const opgen_plan *plan, const opgen_row_needs *needs, int bytes) {
    int64_t share = reads_columns(plan)     ? OPGEN_ROW_BYTES_BESIDE_COLUMNS
                    : stores_elements(plan) ? OPGEN_ROW_BYTES_TO_MAP
                                            : OPGEN_ROW_BYTES_TO_FOLD;
    return clamped(share / bytes, needs->along, (int64_t)MOST_STEPS * needs->along);
}

// A team's loads cover two sectors, and each of its stores one, where the row has the packs.
static int64_t smallest_team(const opgen_plan *plan, const opgen_row_needs *needs) {
    int64_t packs = divide_up(plan->n, needs->along);
    int64_t team = stores_elements(plan) || packs >= OPGEN_ROW_PACKS_FOR_FOUR ? 4 : 2;
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (has_extent(plan->op, arg, OPGEN_EXTENT_ELEMENT) && is_written(plan->op, arg))
            team = larger(team, SECTOR / (needs->along * size_of(plan->types[arg])));
    return smaller(team, power_below(divide_up(packs, 2)));
}

static void seat_in_warps(const opgen_plan *plan, const opgen_row_needs *needs, int64_t threads,
                          opgen_row_work *work) {
    work->teams.team = (int)larger(power_above(threads), smallest_team(plan, needs));
    work->teams.items = OPGEN_FEWEST_ROW_THREADS / work->teams.team;
    work->parts = 1;
    work->stretch = (int)plan->n;
}

// Returns whether the blocks of a row can meet.
static bool seat_in_blocks(const opgen_plan *plan, const opgen_row_needs *needs, int bytes,
                           int64_t warps, opgen_row_work *work) {
    int64_t most_parts = OPGEN_MOST_ROW_THREADS / WARP, step = (int64_t)WARP * needs->along;
    int64_t room = smaller(opgen_queue_device(plan->queue)->shared_bytes * 3 / 4,
                           most_parts * step * MOST_STEPS * bytes);
    int64_t most = needs->largest_cluster;
    int64_t splits = divide_up(plan->n * bytes, OPGEN_ROW_PIECE_BYTES);
    if (needs->state > 0 && plan->n * bytes <= most * room)
        splits = smaller(splits, most);
    work->teams.team = WARP;
    work->teams.items = 1;
    work->parts = (int)smaller(divide_up(warps, splits), most_parts);
    work->stretch = (int)round_up(divide_up(plan->n, splits * work->parts), step);
    return splits <= most;
}

// Small enough for short rows to reach clusters and rounds.
static bool seat_for_tests(const opgen_plan *plan, const opgen_row_needs *needs,
                           opgen_row_work *work) {
    work->teams.team = WARP;
    work->teams.items = work->parts = 2;
    work->stretch = 2 * CHUNK;
    return plan->n <= smaller(needs->largest_cluster, 8) * 4 * CHUNK;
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
        seat_in_warps(plan, needs, threads, work);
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

// Blocks that only fold lose by it, and so do small teams, which would each have to ask.
static void plan_prefetching(const opgen_plan *plan, opgen_row_work *work) {
    if (plan->layout->kept.rank > 1 || work->teams.team < WARP || !stores_elements(plan))
        return;
    int64_t groups = divide_up(staged_slots(plan, work) * OPGEN_ROW_AHEAD, 100);
    work->ahead = (uint32_t)(groups * work->teams.items);
    work->prefetching = (uint32_t)larger(work->teams.groups - groups - 1, 0);
}

void opgen_shape_staged_rows(const opgen_plan *plan, const opgen_row_needs *needs,
                             opgen_row_work *work) {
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
    work->slots = work->teams.groups;
    if (needs->sum > 0)
        work->sum_rows = work->slots = smaller(work->slots, staged_slots(plan, work));
    plan_prefetching(plan, work);
}
