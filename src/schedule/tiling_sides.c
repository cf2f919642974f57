// The sides of a tile. It grows wherever that lengthens the shortest run of memory.
#include "tiling_draft.h"

// A side may pass what it was to be by this factor, to take in its whole axis.
static const double REACH = 1.5;

Section opgen_section_of(const Draft *draft, bool folded) {
    int first = folded ? 0 : draft->folded_rank, end = folded ? draft->folded_rank : draft->rank;
    Section section = {first, end, .volume = 1, .line_axis = first, .is_whole = true};
    bool may_choose = !folded || !draft->plan->op->is_ordered;
    for (int axis = first; axis < end; axis++) {
        section.volume *= draft->side[axis];
        section.is_whole &= !is_cut(draft, axis);
        if (may_choose && draft->side[axis] > draft->side[section.line_axis])
            section.line_axis = axis;
    }
    section.lines = section.volume / draft->side[section.line_axis];
    return section;
}

// ---- What a fold's threads can cover ------------------------------------------------------------

// A fold has a thread for each folded line of a result. Unless the tile holds all of a result's
// elements, the result keeps those threads to itself.
static bool has_threads_enough(const Draft *draft) {
    Section folded = opgen_section_of(draft, true), kept = opgen_section_of(draft, false);
    int items = folded.is_whole ? kept.lines : kept.volume;
    return power_above(folded.lines) * power_above(items) <= OPGEN_THREADS;
}

// Enough for a good run of memory, unless a wave of blocks could not then publish their states.
static int64_t fewest_results(const Draft *draft) {
    int64_t size = draft->count ? draft->columns[0].shared_tile->size : 1;
    if (!has_trait(draft->plan->op, OPGEN_FOLLOWS_ONE_AXIS)) {
        int64_t wave_bytes = resident_blocks(draft->plan) * larger(draft->state_bytes, 1);
        return smaller(tuned(draft->plan)->reduce_run_bytes / size,
                       power_above(OPGEN_PARTIAL_BYTES / wave_bytes));
    }
    for (int at = 0; at < draft->count; at++)
        if (draft->columns[at].writes_unevenly)
            return tuned(draft->plan)->uneven_run_bytes / size;
    return tuned(draft->plan)->scan_run_bytes / size;
}

// Wide tiles leave few groups, and so many blocks whose partials must be combined.
static int most_results(const Draft *draft) {
    int64_t results = 1;
    for (int axis = draft->folded_rank; axis < draft->rank; axis++)
        results *= draft->extent[axis];
    int64_t for_groups = power_below(results / resident_blocks(draft->plan));
    return (int)smaller(larger(fewest_results(draft), larger(for_groups, 1)), OPGEN_THREADS);
}

static bool would_break_order(const Draft *draft, int axis) {
    return draft->plan->op->is_ordered && axis > 0 && axis < draft->folded_rank &&
           is_cut(draft, axis - 1);
}

// As much of `wanted` as the threads can cover.
static int side_in_a_fold(Draft *draft, int axis, int64_t wanted) {
    int side = draft->side[axis];
    if (axis >= draft->folded_rank && !opgen_section_of(draft, true).is_whole) {
        int most = draft->most_results * side / opgen_section_of(draft, false).volume;
        bool is_nearly_all = wanted == draft->extent[axis] && (double)wanted < REACH * (double)most;
        wanted = is_nearly_all ? wanted : smaller(wanted, most);
    }
    if (wanted <= side || would_break_order(draft, axis))
        return side;
    draft->side[axis] = (int)wanted;
    bool fits = has_threads_enough(draft);
    draft->side[axis] = side;
    return fits ? (int)wanted : side;
}

// Thread groups are powers of two, so with a few more items than one of those, nearly half are
// idle.
static void trim_items(Draft *draft) {
    Section kept = opgen_section_of(draft, false);
    int fewer = (int)power_below(kept.volume);
    if (kept.volume < OPGEN_THREADS && 5 * kept.volume <= 7 * fewer && kept.lines <= fewer &&
        is_cut(draft, kept.line_axis))
        draft->side[kept.line_axis] = fewer / kept.lines;
}

// ---- Growing ------------------------------------------------------------------------------------

// Spares a last tile that is nearly empty, and starts runs on whole sectors where it can.
static int evened(int64_t side, int64_t extent) {
    int unit = side >= 64 ? 16 : side >= 16 ? 8 : 1;
    int64_t tiles = divide_up(extent, side / unit * unit);
    return (int)smaller(divide_up(divide_up(extent, tiles), unit) * unit, extent);
}

// `spare` is the factor by which the tile may grow.
static int longer_side(int side, int64_t extent, double spare) {
    double factor = spare >= 32 ? 4 : spare >= 2 ? 2 : spare;
    if ((double)extent <= side * spare && (double)extent <= side * factor * REACH)
        return (int)extent;
    return evened(larger((int64_t)(side * factor), 1), extent);
}

// A run that is written has more to lose at its ends, and a broadcast array's matters little.
static double weight_of(const Column *column) {
    double stored = column->writes_unevenly ? 0.24 : 0.5;
    return column->shared_tile->size * (double)column->repeats *
           (column->shared_tile->is_stored ? stored : 1);
}

typedef struct {
    int axis, side;
    double run; // that it lengthens, in bytes, and weighted
} Growth;

// Along the array's innermost axis that can grow.
static Growth growth_for(Draft *draft, const Column *column, double spare) {
    double run = weight_of(column);
    for (int at = 0; at < draft->rank; at++) {
        int axis = column->order[at], side = draft->side[axis];
        run *= side;
        if (!is_cut(draft, axis))
            continue;
        int wanted = longer_side(side, draft->extent[axis], spare);
        wanted = folds(draft->plan->op) ? side_in_a_fold(draft, axis, wanted) : wanted;
        if (wanted > side)
            return (Growth){axis, wanted, run};
    }
    return (Growth){0};
}

// From a single element. Returns the volume.
static int grow(Draft *draft, int capacity) {
    for (int axis = 0; axis < draft->rank; axis++)
        draft->side[axis] = 1;
    for (int volume = 1;;) {
        Growth best = {0};
        for (int at = 0; at < draft->count; at++) {
            Growth own = growth_for(draft, &draft->columns[at], (double)capacity / volume);
            best = own.side && (!best.side || own.run < best.run) ? own : best;
        }
        if (!best.side)
            return volume;
        volume = volume / draft->side[best.axis] * best.side;
        draft->side[best.axis] = best.side;
    }
}

void opgen_choose_sides(Draft *draft, int capacity) {
    // Results may take all the threads before a second folded axis has asked for any.
    draft->most_results = most_results(draft);
    while (grow(draft, capacity) < capacity / 2 && draft->folded_rank > 1 &&
           draft->most_results > 8 && !opgen_section_of(draft, true).is_whole)
        draft->most_results /= 2;
    if (folds(draft->plan->op))
        trim_items(draft);
    for (int axis = 0; axis < draft->rank; axis++)
        if (is_cut(draft, axis))
            draft->side[axis] = evened(draft->side[axis], draft->extent[axis]);
}
