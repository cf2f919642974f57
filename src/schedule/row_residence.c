// How a ROW's resident kernel shares its rows among the threads of one block a multiprocessor.
#include "row_work.h"

enum { MOST_SPLITS = 2 }; // not every multiprocessor would find a place in a larger cluster
enum { MOST_WARPS = OPGEN_RESIDENT_ROW_THREADS / WARP };

// A block has `items` rows, and a row `parts` teams, whose threads take up to `steps` packs each.
typedef struct seating {
    int64_t team, parts, steps, items;
} seating;

// For two rows' copies and for the columns, and at the end for the sums.
static int64_t bytes_for(int64_t warps, seating seats, const opgen_row_needs *needs) {
    int64_t copies = 2 * warps * needs->element + seats.parts * needs->column;
    return WARP * seats.steps * needs->along * larger(copies, warps * needs->sum);
}

static int64_t warps_of(seating seats) {
    return seats.items * seats.parts * seats.team / WARP;
}

// With up to so many steps. It has no items if the row does not fit.
static seating seating_for(int64_t packs, int64_t steps, int64_t room,
                           const opgen_row_needs *needs) {
    int64_t threads = divide_up(packs, steps);
    int64_t fewest = smaller(power_below(divide_up(packs, 2)), OPGEN_FEWEST_RESIDENT_LANES);
    seating seats = {.team = clamped(power_above(threads), fewest, WARP),
                     .parts = divide_up(threads, WARP)};
    seats.steps = divide_up(packs, seats.team * seats.parts);
    int64_t warps = MOST_WARPS;
    while (warps > 0 && bytes_for(warps, seats, needs) > room)
        warps--;
    seats.items = warps / seats.parts * (WARP / seats.team);
    return seats;
}

// Of a row. Each thread pays for its steps and for meeting, and fewer warps hide less of the wait.
static int64_t cost_of(seating seats) {
    int64_t each = 100 * seats.steps + OPGEN_RESIDENT_FIXED_COST;
    return seats.team * seats.parts * each / (warps_of(seats) + OPGEN_RESIDENT_WARPS_OFFSET);
}

static seating best_seating(const opgen_plan *plan, const opgen_row_needs *needs, int64_t splits) {
    int64_t packs = divide_up(plan->n / needs->along, splits);
    int64_t front = 256 + 2 * (MOST_WARPS + MOST_SPLITS) * (int64_t)needs->state; // the meeting's
    int64_t room = opgen_queue_device(plan->queue)->shared_bytes - front;
    seating best = {0};
    for (int steps = 1; steps <= needs->share_steps; steps++) {
        seating seats = seating_for(packs, steps, room, needs);
        seats.items = splits > 1 ? smaller(seats.items, 1) : seats.items;
        if (seats.items && (!best.items || cost_of(seats) < cost_of(best)))
            best = seats;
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
    opgen_teams *teams = &work->teams;
    int64_t most_slots = larger(processors(plan) / teams->splits, 1);
    int64_t each = larger(divide_up(work->rows, most_slots), 1);
    teams->items = (int)smaller(teams->items, round_up(each, WARP / teams->team));
    teams->groups = divide_up(work->rows, teams->items);
    work->sum_rows = work->slots = smaller(teams->groups, most_slots);
    work->threads = teams->items * work->parts * teams->team;
}

static void take_seats(const opgen_plan *plan, const opgen_row_needs *needs, int splits,
                       seating seats, opgen_row_work *work) {
    work->teams =
        (opgen_teams){.team = (int)seats.team, .items = (int)seats.items, .splits = splits};
    work->parts = (int)seats.parts;
    work->splits = opgen_short_divisor_of(splits);
    work->cluster = needs->state > 0 ? splits : 1;
    work->piece = divide_up(plan->n / needs->along, splits) * needs->along;
    work->stretch = (int)(seats.team * seats.parts) * needs->along;
    work->room = (int)seats.steps * WARP * needs->along;
    work->writes_whole_packs = is_aligned(plan, needs->along);
    spread_rows(plan, work);
    opgen_plan_meeting(needs, work);
    work->shared_bytes = work->tile_start + (int)bytes_for(work->threads / WARP, seats, needs);
}

// The addresses have no say in whether the rows suit, or their folds would depend on them.
bool opgen_shape_resident_rows(const opgen_plan *plan, const opgen_row_needs *needs,
                               opgen_row_work *work) {
    if (needs->share_steps == 0 || !is_in_whole_packs(plan, needs->along))
        return false;
    for (int splits = 1; splits <= smaller(needs->largest_cluster, MOST_SPLITS); splits++) {
        seating seats = best_seating(plan, needs, splits);
        if (seats.items) {
            take_seats(plan, needs, splits, seats, work);
            return true;
        }
    }
    return false;
}
