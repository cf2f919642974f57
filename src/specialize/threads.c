// How the axes of a tile are dealt out to a block's threads.
#include "draft.h"

static int64_t lowest_bit(int64_t x) {
    return x & -x;
}

// Such as 768, 1152, 5120 or 7168, which get a tile that fits exactly.
static bool is_round(int64_t count) {
    return count / lowest_bit(count) <= 9;
}

// Any other count shares its tile with those up to the next 2^k or 3 * 2^k.
static int64_t top_of_class(int64_t count) {
    int64_t power = power_above(count);
    return count <= power / 4 * 3 ? power / 4 * 3 : power;
}

int opgen_width_for(int64_t extent, int most) {
    return (int)lowest_bit(extent | most);
}

int opgen_lead_width(const Draft *draft, int most) {
    const opgen_plan *plan = draft->plan;
    if (!is_present(draft, draft->lead) || lead_stride(draft, 0) != 1 ||
        draft->axes[0].strides[draft->lead] < 0)
        return 1;
    if (interleaved_items(draft, draft->lead))
        return opgen_width_for(draft->axes[0].extent, most);
    int64_t bits = draft->axes[0].extent | misalignment(plan, draft->lead, most);
    for (int a = 1; a < draft->rank; a++)
        bits |= draft->axes[a].strides[draft->lead];
    return opgen_width_for(bits, most);
}

// ---- The reduced axes ---------------------------------------------------------------------------

// Shuffles need a power of two within a warp, and whole warps beyond it.
static int64_t threads_for(int64_t count, int spacing) {
    int64_t unit = larger(WARP / lowest_bit(spacing), 1);
    return count <= unit ? power_above(count) : round_up(count, unit);
}

// An idle step costs more than one that was not asked for, and a second warp costs a barrier.
static int64_t cost_of(int64_t threads, int steps, int spacing, Budget budget) {
    int64_t ratio = 4 * larger(steps, budget.steps) / smaller(steps, budget.steps);
    return threads * steps * (12 + ratio + 5 * (threads * spacing > WARP));
}

static void deal(opgen_axis_tile *axis, int64_t runs, int spacing, Budget budget) {
    int64_t best = INT64_MAX;
    axis->threads = (int16_t)budget.threads;
    axis->steps = (int16_t)budget.most_steps;
    for (int steps = 1; steps <= budget.most_steps;
         steps += steps < 8 ? 1 : (int)power_below(steps) / 4) {
        int64_t threads = threads_for(divide_up(runs, steps), spacing);
        int64_t cost = cost_of(threads, steps, spacing, budget);
        if (threads <= budget.threads && cost < best) {
            axis->threads = (int16_t)threads;
            axis->steps = (int16_t)steps;
            best = cost;
        }
    }
}

// Threads go to the contiguous axis first, as far as steps can go to the others.
static Budget less_later_steps(const Draft *draft, Budget budget) {
    for (int a = 1; a < OPGEN_TILE_RANK; a++)
        if (draft->axes[a].is_reduced)
            budget.steps = (int)divide_up(budget.steps, draft->axes[a].extent);
    return budget;
}

int64_t opgen_cover_reduced(Draft *draft, int first, Budget budget) {
    int64_t blocks = 1;
    for (int a = first, spacing = 1; a < OPGEN_TILE_RANK; a++) {
        opgen_axis_tile *axis = &draft->tile.axes[a];
        if (!draft->axes[a].is_reduced)
            continue;
        int64_t runs = draft->axes[a].extent / axis->width;
        int64_t room = (int64_t)budget.threads * budget.most_steps, tiles = divide_up(runs, room);
        bool is_exact = runs % tiles == 0 && is_round(runs / tiles) &&
                        (lead_stride(draft, a) != 1 || axis->width > 1 || runs < WARP);
        int64_t share = is_exact    ? runs / tiles
                        : tiles > 1 ? room
                                    : smaller(top_of_class(runs), room);
        deal(axis, share, spacing,
             a == 0 && share <= budget.threads ? less_later_steps(draft, budget) : budget);
        axis->cluster = 1;
        blocks *= tiles_along(draft, a);
        spacing *= axis->threads;
        budget =
            (Budget){(int)power_below(budget.threads / axis->threads),
                     (int)larger(budget.steps / axis->steps, 1), budget.most_steps / axis->steps};
    }
    return blocks;
}

// ---- The kept axes ------------------------------------------------------------------------------

// Along an inner axis, few may be idle.
static int kept_threads(const Axis *axis, int64_t runs, int most) {
    if (axis->is_batch)
        return most;
    if (runs <= smaller(most, 8))
        return (int)runs;
    int threads = (int)smaller(most, power_above(runs));
    while (threads > 8 && 8 * round_up(runs, threads) > 9 * runs)
        threads /= 2;
    return threads;
}

void opgen_cover_kept(Draft *draft, int threads, int elements) {
    opgen_axis_tile *axes = draft->tile.axes;
    int last = OPGEN_NO_AXIS;
    FOR_EACH_TILE_AXIS (a) {
        const Axis *axis = &draft->axes[a];
        if (!axis->is_reduced && axis->extent > 1) {
            int most = (int)power_below(larger(threads / threads_of(&draft->tile), 1));
            axes[a].threads = (int16_t)kept_threads(axis, axis->extent / axes[a].width, most);
            last = axis->is_batch || axis->extent >= 2 * span_of(&axes[a]) ? a : last;
        }
        elements /= axes[a].width * axes[a].steps;
    }
    if (last == OPGEN_NO_AXIS || elements < 2)
        return;
    int64_t tiles = draft->axes[last].is_batch ? elements : tiles_along(draft, last);
    int steps = (int)power_below(smaller(elements, tiles));
    while (4 * round_up(tiles, steps) > 5 * tiles && !draft->axes[last].is_batch)
        steps /= 2;
    axes[last].steps = (int16_t)steps;
}

// ---- What follows from those --------------------------------------------------------------------

void opgen_settle_axes(Draft *draft) {
    FOR_EACH_TILE_AXIS (a) {
        Axis *axis = &draft->axes[a];
        opgen_axis_tile *own = &draft->tile.axes[a];
        axis->clusters = tiles_along(draft, a);
        own->grain = (int16_t)(axis->extent % own->width == 0 ? own->width : 1);
        own->has_one_tile = (int16_t)(!axis->is_batch && axis->clusters == 1);
        int64_t full_steps = axis->extent / ((int64_t)own->threads * own->width);
        bool is_exact = !axis->is_batch && axis->extent % (span_of(own) * own->cluster) == 0;
        bool is_alone = own->has_one_tile && own->cluster == 1;
        own->sure_steps = (int16_t)(is_exact   ? own->steps
                                    : is_alone ? smaller(full_steps, own->steps * 2 / 3)
                                               : 0);
    }
    for (int a = OPGEN_TILE_RANK; a < draft->rank; a++)
        draft->axes[a].clusters = draft->axes[a].extent;
}
