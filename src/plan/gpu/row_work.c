// How a ROW is dealt out: to which kernel, and in what teams and pieces.
#include "gpu.h"

enum { WARP = 32, CHUNK = 16, MOST_RESIDENT_THREADS = 1024 };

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

static void cut_for_staging(const opgen_plan *plan, const opgen_row_needs *needs, int bytes,
                            opgen_row_work *work) {
    int64_t room = opgen_queue_device(plan->queue)->shared_bytes * 3 / 4, row = plan->n * bytes;
    int64_t splits = divide_up(row, OPGEN_ROW_PIECE_BYTES);
    int64_t cluster = needs->has_cluster_code ? smaller(splits, OPGEN_LARGEST_CLUSTER) : 1;
    if (is_forced(plan, OPGEN_FORCE_SPLIT)) {
        splits = divide_up(plan->n, 4 * CHUNK);
        cluster = needs->has_cluster_code && splits <= OPGEN_LARGEST_CLUSTER ? splits : 1;
    } else if (row <= smaller(OPGEN_ROW_BLOCK_BYTES, room)) {
        splits = cluster = 1;
    } else if (needs->state > 0 && row / cluster <= room) {
        splits = cluster;
    }
    work->piece = round_up(divide_up(plan->n, splits), CHUNK);
    work->teams.splits = (int)divide_up(plan->n, work->piece);
    work->meeting.blocks = needs->state > 0 && splits == cluster ? work->teams.splits : 1;
}

static void seat_for_staging(const opgen_row_needs *needs, int bytes, opgen_row_work *work) {
    int64_t length = smaller(work->piece, work->n), packs = divide_up(length, needs->along);
    int64_t team = power_above(divide_up(length * bytes, OPGEN_ROW_THREAD_BYTES));
    int64_t least = work->meeting.blocks > 1 ? 2 * WARP : smaller(OPGEN_SMALLEST_ROW_TEAM, power_below(packs));
    work->teams.team = (int)clamped(team, least, OPGEN_MOST_ROW_THREADS);
    work->teams.items = work->teams.team > WARP ? 1 : OPGEN_FEWEST_ROW_THREADS / work->teams.team;
    work->teams.groups = divide_up(work->rows, work->teams.items);
}

static void plan_meeting(const opgen_row_needs *needs, opgen_row_work *work) {
    opgen_meeting *meeting = &work->meeting;
    meeting->lanes = (int)smaller(work->teams.team, WARP);
    meeting->posts = work->teams.team / WARP * meeting->blocks;
    meeting->post_lanes = (int)smaller(power_below(meeting->posts), WARP);
    meeting->room = meeting->posts * needs->state;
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
    int64_t length = smaller(work->piece, work->n) + unit;
    if (work->teams.team >= 8)
        return (int)round_up(length, unit);
    unit = larger(unit, work->teams.team * width);
    return (int)((divide_up(length, unit) | 1) * unit);
}

static void shape_staged(const opgen_plan *plan, const opgen_row_needs *needs, opgen_row_work *work) {
    int held = needs->element + needs->sum;
    int bytes = held ? held : CHUNK / needs->along; // with nothing to stage, as if an output were
    cut_for_staging(plan, needs, bytes, work);
    seat_for_staging(needs, bytes, work);
    plan_meeting(needs, work);
    sort_arrays(plan, needs->along, work);
    work->splits = opgen_short_divisor_of(work->teams.splits);
    work->last_piece = (int)(work->n - (work->teams.splits - 1) * work->piece);
    work->last_items = (int)(work->rows - (work->teams.groups - 1) * work->teams.items);
    work->pitch = pitch_of(plan, needs->along, work);
    work->shared_bytes = work->tile_start + work->teams.items * work->pitch * held;
}

// As many as are resident at once.
static int64_t staged_slots(const opgen_plan *plan, const opgen_row_work *work) {
    int64_t by_memory = opgen_queue_device(plan->queue)->shared_bytes / (work->shared_bytes + 1024);
    int64_t each = smaller(by_memory, MOST_RESIDENT_THREADS / (work->teams.items * work->teams.team));
    return larger(each * processors(plan) / work->teams.splits, 1);
}

// ---- The general kernel -------------------------------------------------------------------------

static int64_t packs_of_rows(const opgen_axes *kept, int width) {
    return kept->size ? kept->size / kept->extent[0] * divide_up(kept->extent[0], width) : 0;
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
    const opgen_layout *layout = plan->layout;
    seat_in_general(plan, needs, work);
    int64_t steps = is_forced(plan, OPGEN_FORCE_SPLIT) ? 3 : OPGEN_MOST_ROW_STEPS;
    int64_t splits = smaller(divide_up(plan->n, work->teams.team * steps), OPGEN_MOST_ROW_SPLITS);
    work->piece = round_up(divide_up(plan->n, splits), work->teams.team);
    work->teams.splits = (int)divide_up(plan->n, work->piece);
    work->shared_bytes = work->teams.team > 1 ? OPGEN_THREADS * needs->across * needs->state : 0;
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (is_walked(plan->op, arg) && layout->kept.extent[0] % needs->across == 0)
            work->whole |= (uint32_t)has_whole_packs(plan, arg, &layout->kept, &layout->folded, needs->across) << arg;
}

static int64_t general_slots(const opgen_plan *plan, const opgen_row_work *work) {
    int64_t sum_rows = smaller(OPGEN_MOST_SUM_ROWS, OPGEN_MOST_SUMS / plan->n);
    return larger(sum_rows / work->teams.items, 1);
}

opgen_row_work opgen_shape_row_work(const opgen_plan *plan, const opgen_row_needs *needs) {
    const opgen_layout *layout = plan->layout;
    opgen_row_work work = {.is_ordered = plan->op->is_ordered, .n = plan->n, .rows = layout->kept.size, .meeting.blocks = 1};
    bool suits_staging = is_forced(plan, OPGEN_FORCE_ALONG) || !lies_across(plan);
    work.is_staged = suits_staging && layout->folded.rank == 1 && !work.is_ordered &&
                     !is_forced(plan, OPGEN_FORCE_ACROSS);
    (work.is_staged ? shape_staged : shape_general)(plan, needs, &work);
    work.log_team = log2_up(work.teams.team);
    work.has_rounds = needs->state > 0 && work.teams.splits > work.meeting.blocks;
    work.slots = work.teams.groups;
    if (needs->sum == 0)
        return work;
    work.slots = smaller(work.slots, (work.is_staged ? staged_slots : general_slots)(plan, &work));
    work.sum_rows = work.is_staged ? work.slots
                                   : smaller(work.slots * work.teams.items,
                                             packs_of_rows(&layout->kept, needs->across));
    return work;
}
