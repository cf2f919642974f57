// How a ROW's staged kernel cuts a row into stretches, and lays them out in shared memory.
#include "row_work.h"

enum { CHUNK = 16, MOST_RESIDENT_THREADS = 1024 };
enum { MOST_STEPS = 32 }; // of a thread through its stretch, since it has a bit for each

static bool is_staged(const opgen_op *op, int arg) {
    return has_extent(op, arg, OPGEN_EXTENT_ELEMENT) && role_of(op, arg) != OPGEN_OUT;
}

static bool is_stored(const opgen_op *op, int arg) {
    return has_extent(op, arg, OPGEN_EXTENT_ELEMENT) && is_written(op, arg);
}

static int64_t count_of(const opgen_plan *plan, bool (*holds)(const opgen_op *, int)) {
    int64_t count = 0;
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        count += holds(plan->op, arg);
    return count;
}

// ---- Thread groups, stretches and blocks
// ----------------------------------------------------------------

// The most elements that a thread takes of its row, while there can be more threads.
static int64_t thread_share(const opgen_plan *plan, const opgen_row_needs *needs, int bytes) {
    if (needs->sum > 0)
        return (int64_t)tuned(plan)->row_packs_beside_sums * needs->along;
    bool is_light = count_of(plan, is_stored) && !needs->is_gradient;
    int64_t share = is_light ? tuned(plan)->row_bytes_to_map : tuned(plan)->row_bytes_to_fold;
    bool is_uneven = plan->n % needs->along != 0;
    int64_t jobs = larger(needs->passes + count_of(plan, is_staged), 2) + is_uneven;
    if (count_of(plan, is_read_column))
        share = smaller(share, tuned(plan)->row_bytes_beside_columns * jobs);
    return clamped(share / bytes, needs->along, (int64_t)MOST_STEPS * needs->along);
}

// A thread group's loads cover two sectors, and each of its stores one, where the row has the
// packs. Its stores fill a line where its threads would still have four chunks each.
static int64_t smallest_group(const opgen_plan *plan, const opgen_row_needs *needs) {
    int64_t packs = divide_up(plan->n, needs->along);
    int64_t group_size = packs >= tuned(plan)->row_packs_for_four ? 4 : 2;
    if (count_of(plan, is_stored))
        group_size = plan->n * needs->element >= 8 * 4 * CHUNK ? 8 : 4;
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (is_stored(plan->op, arg))
            group_size = larger(group_size, SECTOR / (needs->along * size_of(plan, arg)));
    return smaller(group_size, power_below(divide_up(packs, 2)));
}

static void place_in_warps(const opgen_plan *plan, const opgen_row_needs *needs, int64_t threads,
                           opgen_row_work *work) {
    work->thread_groups.group_size = (int)larger(power_above(threads), smallest_group(plan, needs));
    int for_width = needs->along > 4 ? tuned(plan)->row_threads_for_halves : WARP;
    int threads_in_all = needs->sum ? tuned(plan)->row_threads_with_sums : for_width;
    int64_t row_bytes = (plan->n + 2 * CHUNK) * (needs->element + needs->sum);
    int64_t capacity = opgen_queue_device(plan->queue)->shared_bytes;
    while (threads_in_all > WARP &&
           threads_in_all / work->thread_groups.group_size * row_bytes > capacity)
        threads_in_all /= 2;
    work->thread_groups.items = threads_in_all / work->thread_groups.group_size;
    work->parts = 1;
    work->stretch = (int)plan->n;
}

static int64_t pieces_of(const opgen_plan *plan, int64_t bytes, int64_t capacity,
                         const opgen_row_needs *needs) {
    if (needs->sum > 0)
        return divide_up(bytes, smaller(tuned(plan)->row_piece_bytes_with_sums, capacity));
    int64_t pieces = divide_up(bytes, tuned(plan)->row_piece_bytes);
    return bytes >= power_above(pieces) * tuned(plan)->row_small_piece_bytes ? power_above(pieces)
                                                                             : pieces;
}

// Returns whether the blocks of a row fit in a cluster.
static bool place_in_blocks(const opgen_plan *plan, const opgen_row_needs *needs, int bytes,
                            int64_t warps, opgen_row_work *work) {
    int64_t most_parts = OPGEN_MOST_ROW_THREADS / WARP, step = (int64_t)WARP * needs->along;
    int64_t capacity = smaller(opgen_queue_device(plan->queue)->shared_bytes * 3 / 4,
                               most_parts * step * MOST_STEPS * bytes);
    int64_t most = needs->largest_cluster;
    int64_t splits = pieces_of(plan, plan->n * bytes, capacity, needs);
    if (needs->state > 0 && plan->n * bytes <= most * capacity)
        splits = smaller(splits, most);
    work->thread_groups.group_size = WARP;
    work->thread_groups.items = 1;
    work->parts = (int)smaller(divide_up(warps, splits), most_parts);
    work->stretch = (int)round_up(divide_up(plan->n, splits * work->parts), step);
    return splits <= most;
}

// Small enough for short rows to reach clusters and rounds.
static bool place_for_tests(const opgen_plan *plan, const opgen_row_needs *needs,
                            opgen_row_work *work) {
    work->thread_groups.group_size = WARP;
    work->thread_groups.items = work->parts = 2;
    work->stretch = 2 * CHUNK;
    return plan->n <= smaller(needs->largest_cluster, 8) * 4 * CHUNK;
}

static void cut_for_staging(const opgen_plan *plan, const opgen_row_needs *needs, int bytes,
                            opgen_row_work *work) {
    int64_t threads = divide_up(plan->n, thread_share(plan, needs, bytes));
    bool can_reduce = true;
    if (is_forced(plan, OPGEN_FORCE_SPLIT))
        can_reduce = place_for_tests(plan, needs, work);
    else if (threads > WARP)
        can_reduce = place_in_blocks(plan, needs, bytes, divide_up(threads, WARP), work);
    else
        place_in_warps(plan, needs, threads, work);
    work->piece = (int64_t)work->parts * work->stretch;
    work->threads = work->thread_groups.items * work->parts * work->thread_groups.group_size;
    work->thread_groups.splits = (int)divide_up(plan->n, work->piece);
    work->thread_groups.item_sets = divide_up(work->rows, work->thread_groups.items);
    work->cluster = needs->state > 0 && can_reduce ? work->thread_groups.splits : 1;
}

// ---- Shared memory and the cache ----------------------------------------------------------------

// Whether each row of `arg` starts as far into a pack as that of `lead`, or on one if that is -1.
static bool starts_like(const opgen_plan *plan, int arg, int lead, int width) {
    if (lead < 0)
        return starts_on_packs(plan, arg, width);
    const opgen_axes *kept = &plan->layout->kept;
    int64_t apart = misalignment(plan, arg, width) - misalignment(plan, lead, width);
    for (int axis = 0; axis < kept->rank; axis++)
        apart |= kept->stride[axis][arg] - kept->stride[axis][lead];
    return (apart & (width - 1)) == 0;
}

// The output on whose packs the last pass starts its own, unless it has sums to keep aligned.
static int leading_output(const opgen_plan *plan, const opgen_row_needs *needs) {
    for (int arg = 0; arg < plan->op->arg_count && !needs->sum; arg++)
        if (is_stored(plan->op, arg))
            return arg;
    return -1;
}

static void sort_arrays(const opgen_plan *plan, const opgen_row_needs *needs,
                        opgen_row_work *work) {
    const opgen_op *op = plan->op;
    int lead = leading_output(plan, needs);
    work->folds_whole_packs = work->writes_whole_packs = true;
    for (int arg = 0; arg < op->arg_count; arg++) {
        if (!moves_along(op, arg))
            continue;
        bool is_global = is_stored(op, arg) || is_read_column(op, arg);
        bool is_contiguous = plan->layout->folded.stride[0][arg] == 1;
        work->contiguous |= (uint32_t)is_contiguous << arg;
        if (role_of(op, arg) != OPGEN_OUT)
            work->folds_whole_packs &=
                (is_contiguous || is_staged(op, arg)) && starts_on_packs(plan, arg, needs->along);
        work->writes_whole_packs &=
            (is_contiguous || !is_global) && starts_like(plan, arg, lead, needs->along);
    }
}

// Each array has whole chunks, one to spare, and a pack more for a shifted load to reach into.
// Thread groups of under eight lanes read shared memory side by side, and so start in different
// banks.
static int pitch_of(const opgen_plan *plan, int width, const opgen_row_work *work) {
    int64_t unit = width;
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (is_staged(plan->op, arg) || has_extent(plan->op, arg, OPGEN_EXTENT_COLUMN))
            unit = larger(unit, CHUNK / size_of(plan, arg));
    int64_t length = work->stretch + unit + (work->writes_whole_packs ? 0 : width);
    if (work->thread_groups.group_size >= 8)
        return (int)round_up(length, unit);
    unit = larger(unit, work->thread_groups.group_size * width);
    return (int)((divide_up(length, unit) | 1) * unit);
}

// As many as are resident at once.
static int64_t staged_slots(const opgen_plan *plan, const opgen_row_work *work) {
    int64_t by_memory = opgen_queue_device(plan->queue)->shared_bytes / (work->shared_bytes + 1024);
    int64_t each = smaller(by_memory, MOST_RESIDENT_THREADS / work->threads);
    return larger(each * processors(plan) / work->thread_groups.splits, 1);
}

static bool rows_adjoin(const opgen_plan *plan) {
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (is_staged(plan->op, arg) && plan->layout->kept.stride[0][arg] != plan->n)
            return false;
    return true;
}

// Blocks that only fold lose by it. A warp of several rows asks for few bytes at once, which pays
// only where passes and columns keep it from its next loads for long.
static bool gains_by_prefetching(const opgen_plan *plan, const opgen_row_needs *needs,
                                 const opgen_row_work *work) {
    if (plan->layout->kept.rank != 1 || !(count_of(plan, is_stored) || needs->sum))
        return false;
    bool is_slow = needs->passes > 1 && count_of(plan, is_read_column) && !needs->sum;
    return work->thread_groups.group_size == WARP ||
           (is_slow && work->folds_whole_packs && rows_adjoin(plan));
}

// A block that stays for more rows asks for its own next ones.
static void plan_prefetching(const opgen_plan *plan, int bytes, opgen_row_work *work) {
    int64_t cache = opgen_queue_device(plan->queue)->cache_bytes;
    int64_t groups = work->sum_rows ? work->slots
                                    : cache / tuned(plan)->row_cache_parts / (plan->n * bytes) /
                                          work->thread_groups.items;
    work->ahead = (uint32_t)(groups * work->thread_groups.items);
    work->prefetching =
        groups ? (uint32_t)larger(work->thread_groups.item_sets - groups - 1, 0) : 0;
}

void opgen_shape_staged_rows(const opgen_plan *plan, const opgen_row_needs *needs,
                             opgen_row_work *work) {
    int fragment = needs->element + needs->sum;
    int bytes =
        fragment ? fragment : CHUNK / needs->along; // with nothing to stage, as if an output were
    cut_for_staging(plan, needs, bytes, work);
    opgen_plan_cluster_reduction(needs, work);
    sort_arrays(plan, needs, work);
    work->splits = opgen_short_divisor_of(work->thread_groups.splits);
    work->last_piece = (int)(work->n - (work->thread_groups.splits - 1) * work->piece);
    work->last_items =
        (int)(work->rows - (work->thread_groups.item_sets - 1) * work->thread_groups.items);
    work->pitch = pitch_of(plan, needs->along, work);
    work->log_items = log2_up(work->thread_groups.items);
    work->capacity = work->thread_groups.items * work->parts * work->pitch;
    work->shared_bytes = work->tile_start + work->capacity * fragment;
    work->slots = work->thread_groups.item_sets;
    if (needs->sum > 0)
        work->sum_rows = work->slots = smaller(work->slots, staged_slots(plan, work));
    if (gains_by_prefetching(plan, needs, work))
        plan_prefetching(plan, bytes, work);
}
