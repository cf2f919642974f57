// How a ROW's persistent kernel shares its rows among the threads of one block a multiprocessor.
#include "row_work.h"

enum { MOST_SPLITS = 2 }; // not every multiprocessor would find a place in a larger cluster
enum { MOST_WARPS = OPGEN_PERSISTENT_ROW_THREADS / WARP };

// A block has `items` rows, and a row `parts` thread groups, whose threads take up to `steps` packs
// each.
typedef struct placement {
    int64_t group_size, parts, steps, items;
} placement;

// For two rows' copies and for the columns, and at the end for the sums.
static int64_t bytes_for(int64_t warps, placement placed_threads, const opgen_row_needs *needs) {
    int64_t copies = 2 * warps * needs->element + placed_threads.parts * needs->column;
    return WARP * placed_threads.steps * needs->along * larger(copies, warps * needs->sum);
}

static int64_t warps_of(placement placed_threads) {
    return placed_threads.items * placed_threads.parts * placed_threads.group_size / WARP;
}

// With up to so many steps. It has no items if the row does not fit.
static placement placement_for(const opgen_plan *plan, int64_t packs, int64_t steps,
                               int64_t capacity, const opgen_row_needs *needs) {
    int64_t threads = divide_up(packs, steps);
    int64_t fewest =
        smaller(power_below(divide_up(packs, 2)), tuned(plan)->fewest_persistent_lanes);
    placement placed_threads = {.group_size = clamped(power_above(threads), fewest, WARP),
                                .parts = divide_up(threads, WARP)};
    placed_threads.steps = divide_up(packs, placed_threads.group_size * placed_threads.parts);
    int64_t warps = MOST_WARPS;
    while (warps > 0 && bytes_for(warps, placed_threads, needs) > capacity)
        warps--;
    placed_threads.items = warps / placed_threads.parts * (WARP / placed_threads.group_size);
    return placed_threads;
}

// Of a row. Each thread pays for its steps and for the reductions, and fewer warps hide less of the
// wait.
static int64_t cost_of(const opgen_plan *plan, placement placed_threads) {
    int64_t each = 100 * placed_threads.steps + tuned(plan)->persistent_fixed_cost;
    return placed_threads.group_size * placed_threads.parts * each /
           (warps_of(placed_threads) + tuned(plan)->persistent_warps_offset);
}

static placement best_placement(const opgen_plan *plan, const opgen_row_needs *needs,
                                int64_t splits) {
    int64_t packs = divide_up(plan->n / needs->along, splits);
    int64_t front = 256 + 2 * (MOST_WARPS + MOST_SPLITS) * (int64_t)needs->state; // for partials
    int64_t capacity = opgen_queue_device(plan->queue)->shared_bytes - front;
    placement best = {0};
    for (int steps = 1; steps <= needs->share_steps; steps++) {
        placement placed_threads = placement_for(plan, packs, steps, capacity, needs);
        placed_threads.items = splits > 1 ? smaller(placed_threads.items, 1) : placed_threads.items;
        if (placed_threads.items &&
            (!best.items || cost_of(plan, placed_threads) < cost_of(plan, best)))
            best = placed_threads;
    }
    return best;
}

static bool is_in_whole_packs(const opgen_plan *plan, int width) {
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (moves_along(plan->op, arg) && plan->layout->folded.stride[0][arg] != 1)
            return false;
    return plan->n % width == 0;
}

static bool is_aligned(const opgen_plan *plan, int width) {
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (moves_along(plan->op, arg) && !starts_on_packs(plan, arg, width))
            return false;
    return true;
}

// Few rows are spread over all the multiprocessors.
static void spread_rows(const opgen_plan *plan, opgen_row_work *work) {
    opgen_thread_groups *thread_groups = &work->thread_groups;
    int64_t most_slots = larger(processors(plan) / thread_groups->splits, 1);
    int64_t each = larger(divide_up(work->rows, most_slots), 1);
    thread_groups->items =
        (int)smaller(thread_groups->items, round_up(each, WARP / thread_groups->group_size));
    thread_groups->item_sets = divide_up(work->rows, thread_groups->items);
    work->sum_rows = work->slots = smaller(thread_groups->item_sets, most_slots);
    work->threads = thread_groups->items * work->parts * thread_groups->group_size;
}

static void take_threads(const opgen_plan *plan, const opgen_row_needs *needs, int splits,
                         placement placed_threads, opgen_row_work *work) {
    work->thread_groups = (opgen_thread_groups){.group_size = (int)placed_threads.group_size,
                                                .items = (int)placed_threads.items,
                                                .splits = splits};
    work->parts = (int)placed_threads.parts;
    work->splits = opgen_short_divisor_of(splits);
    work->cluster = needs->state > 0 ? splits : 1;
    work->piece = divide_up(plan->n / needs->along, splits) * needs->along;
    work->stretch = (int)(placed_threads.group_size * placed_threads.parts) * needs->along;
    work->capacity = (int)placed_threads.steps * WARP * needs->along;
    work->writes_whole_packs = is_aligned(plan, needs->along);
    spread_rows(plan, work);
    opgen_plan_cluster_reduction(needs, work);
    work->shared_bytes =
        work->tile_start + (int)bytes_for(work->threads / WARP, placed_threads, needs);
}

// The addresses have no say in whether the rows suit, or their folds would depend on them.
bool opgen_shape_persistent_rows(const opgen_plan *plan, const opgen_row_needs *needs,
                                 opgen_row_work *work) {
    if (needs->share_steps == 0 || !is_in_whole_packs(plan, needs->along))
        return false;
    for (int splits = 1; splits <= smaller(needs->largest_cluster, MOST_SPLITS); splits++) {
        placement placed_threads = best_placement(plan, needs, splits);
        if (placed_threads.items) {
            take_threads(plan, needs, splits, placed_threads, work);
            return true;
        }
    }
    return false;
}
