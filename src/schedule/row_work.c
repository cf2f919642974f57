// How a ROW is dealt out: to which kernel, and in what thread groups and pieces.
#include "row_work.h"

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
           magnitude(plan->layout->folded.stride[0][arg]) * size_of(plan, arg) >= SECTOR;
}

// ---- The general kernel -------------------------------------------------------------------------

static int64_t packs_of_rows(const opgen_axes *kept, int width) {
    return kept->size ? kept->size / kept->extent[0] * divide_up(kept->extent[0], width) : 0;
}

static uint32_t whole_across(const opgen_plan *plan, int width) {
    const opgen_layout *layout = plan->layout;
    uint32_t whole = 0;
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (is_walked(plan->op, arg) &&
            has_whole_packs(plan, arg, &layout->kept, &layout->folded, width))
            whole |= 1U << arg;
    return whole;
}

static void place_in_general(const opgen_plan *plan, const opgen_row_needs *needs,
                             opgen_row_work *work) {
    opgen_thread_groups *thread_groups = &work->thread_groups;
    thread_groups->across = lies_across(plan);
    int64_t most = thread_groups->across ? tuned(plan)->largest_group_across : OPGEN_THREADS;
    // Each item has a partial row of the sums.
    int64_t least =
        needs->sum ? power_above(divide_up(plan->n, tuned(plan)->most_sums / OPGEN_THREADS)) : 1;
    int64_t group_size = smaller(power_below(larger(plan->n / tuned(plan)->row_steps, 1)), most);
    bool can_reduce = OPGEN_THREADS * needs->across * needs->state <=
                      opgen_queue_device(plan->queue)->shared_bytes;
    thread_groups->group_size = can_reduce ? (int)clamped(group_size, least, OPGEN_THREADS) : 1;
    thread_groups->items = OPGEN_THREADS / thread_groups->group_size;
    thread_groups->item_sets =
        divide_up(packs_of_rows(&plan->layout->kept, needs->across), thread_groups->items);
}

static void plan_general_sums(const opgen_plan *plan, const opgen_row_needs *needs,
                              opgen_row_work *work) {
    int64_t most = smaller(tuned(plan)->most_sum_rows, tuned(plan)->most_sums / plan->n);
    work->slots = smaller(work->slots, larger(most / work->thread_groups.items, 1));
    work->sum_rows = smaller(work->slots * work->thread_groups.items,
                             packs_of_rows(&plan->layout->kept, needs->across));
}

static void shape_general(const opgen_plan *plan, const opgen_row_needs *needs,
                          opgen_row_work *work) {
    place_in_general(plan, needs, work);
    int64_t steps = is_forced(plan, OPGEN_FORCE_SPLIT) ? 3 : tuned(plan)->most_row_steps;
    int64_t splits = smaller(divide_up(plan->n, work->thread_groups.group_size * steps),
                             needs->has_no_bound ? 1 : tuned(plan)->most_row_splits);
    work->piece = round_up(divide_up(plan->n, splits), work->thread_groups.group_size);
    work->thread_groups.splits = (int)divide_up(plan->n, work->piece);
    work->shared_bytes =
        work->thread_groups.group_size > 1 ? OPGEN_THREADS * needs->across * needs->state : 0;
    work->whole = whole_across(plan, needs->across);
    work->slots = work->thread_groups.item_sets;
    if (needs->sum > 0)
        plan_general_sums(plan, needs, work);
}

// ---- The searched kernel ------------------------------------------------------------------------

// A few rows spread over the whole GPU. Many still have several blocks each, so that those in hand
// stay in the cache, and so that the row with the most rounds ends sooner.
static void shape_searched(const opgen_plan *plan, const opgen_row_needs *needs,
                           opgen_row_work *work) {
    const opgen_tuning *tuning = tuned(plan);
    work->piece = round_up(divide_up(plan->n, OPGEN_MOST_CHUNKS), (int64_t)WARP * needs->along);
    work->parts = (int)divide_up(plan->n, work->piece);
    bool has_many = work->rows * tuning->processors_for_full_blocks >= processors(plan);
    work->threads = OPGEN_SEARCHING_THREADS >> has_many;
    work->shared_bytes = 2 * OPGEN_MOST_CHUNKS * (int)round_up(needs->state, 16);
    work->slots = work->rows;
    int64_t blocks =
        larger(processors(plan) * tuning->searching_eighths / 8 / larger(work->rows, 1),
               divide_up(plan->n, tuning->searched_by_block));
    int64_t most = smaller(needs->largest_cluster, divide_up(work->parts, work->threads / WARP));
    work->cluster = (int)smaller(blocks << has_many, most);
    work->thread_groups = (opgen_thread_groups){.group_size = WARP, .splits = work->cluster};
}

// A few vast rows need more than a cluster each.
static bool suits_searched(const opgen_plan *plan, const opgen_row_needs *needs) {
    int64_t blocks = plan->layout->kept.size * needs->largest_cluster;
    return needs->has_searched && !is_forced(plan, OPGEN_FORCE_ALONG) &&
           plan->n >= tuned(plan)->shortest_searched_row && plan->n < INT32_MAX &&
           (plan->n <= (int64_t)tuned(plan)->most_searched_by_block * needs->largest_cluster ||
            2 * blocks >= processors(plan) || needs->has_no_bound);
}

// ---- Choosing among them ------------------------------------------------------------------------

static opgen_kernel_id kernel_for(const opgen_plan *plan, const opgen_row_needs *needs) {
    bool is_vast = plan->n >> 36; // the staged kernel counts a row's stretches in an int
    if (plan->layout->folded.rank > 1 || is_vast || !needs->has_staged ||
        is_forced(plan, OPGEN_FORCE_ACROSS))
        return OPGEN_ROW_GENERAL;
    bool must_stage = is_forced(plan, OPGEN_FORCE_ALONG);
    bool suits_staging =
        must_stage || (!lies_across(plan) && plan->n >= tuned(plan)->shortest_staged_row);
    return suits_staging && !plan->op->is_ordered ? OPGEN_ROW_STAGED : OPGEN_ROW_GENERAL;
}

static opgen_row_work shaped_for(opgen_kernel_id kernel, const opgen_plan *plan,
                                 const opgen_row_needs *needs) {
    opgen_row_work work = {.kernel = kernel,
                           .is_ordered = plan->op->is_ordered,
                           .threads = OPGEN_THREADS,
                           .n = plan->n,
                           .rows = plan->layout->kept.size,
                           .first_row = plan->first_row,
                           .cluster = 1};
    (kernel == OPGEN_ROW_STAGED     ? opgen_shape_staged_rows
     : kernel == OPGEN_ROW_SEARCHED ? shape_searched
                                    : shape_general)(plan, needs, &work);
    work.log_group_size = log2_up(work.thread_groups.group_size);
    work.has_rounds = needs->state > 0 && work.thread_groups.splits > work.cluster;
    return work;
}

// The general kernel keeps no row in shared memory, and so fits where the others do not. Nor does
// it read a row whose search is settled.
opgen_row_work opgen_shape_row_work(const opgen_plan *plan, const opgen_row_needs *needs) {
    opgen_row_work work = shaped_for(kernel_for(plan, needs), plan, needs);
    if (work.kernel == OPGEN_ROW_STAGED && (needs->locates || work.has_rounds) &&
        suits_searched(plan, needs))
        work = shaped_for(OPGEN_ROW_SEARCHED, plan, needs);
    bool fits = work.shared_bytes <= opgen_queue_device(plan->queue)->shared_bytes;
    bool wastes_reads = work.has_rounds && needs->repeated;
    return fits && !wastes_reads ? work : shaped_for(OPGEN_ROW_GENERAL, plan, needs);
}
