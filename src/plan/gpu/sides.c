// The sides of a box. It grows wherever that lengthens the shortest run of memory.
#include "draft.h"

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

// A fold has a thread for each folded line of a result. Unless the box holds all of a result's
// elements, the result keeps those threads to itself.
static bool has_threads_enough(const Draft *draft) {
    Section folded = opgen_section_of(draft, true), kept = opgen_section_of(draft, false);
    int items = folded.is_whole ? kept.lines : kept.volume;
    return power_above(folded.lines) * power_above(items) <= OPGEN_THREADS;
}

// Wide boxes leave few groups, and so many blocks whose states must meet.
static int64_t most_results(const Draft *draft) {
    int64_t results = 1, size = draft->count ? draft->columns[0].image->size : 1;
    for (int axis = draft->folded_rank; axis < draft->rank; axis++)
        results *= draft->extent[axis];
    bool scans = has_trait(draft->plan->op, OPGEN_FOLLOWS_ONE_AXIS);
    int64_t least = (scans ? OPGEN_SCAN_RUN_BYTES : OPGEN_REDUCE_RUN_BYTES) / size;
    int64_t groups = resident_blocks(draft->plan);
    return smaller(larger(least, power_below(results / groups)), OPGEN_THREADS);
}

static bool would_break_order(const Draft *draft, int axis) {
    return draft->plan->op->is_ordered && axis > 0 && axis < draft->folded_rank &&
           is_cut(draft, axis - 1);
}

// As much of `wanted` as the threads of a fold can cover.
static int side_in_a_fold(Draft *draft, int axis, int64_t wanted) {
    int side = draft->side[axis];
    if (axis >= draft->folded_rank && !opgen_section_of(draft, true).is_whole)
        wanted =
            smaller(wanted, most_results(draft) * side / opgen_section_of(draft, false).volume);
    if (wanted <= side || would_break_order(draft, axis))
        return side;
    draft->side[axis] = (int)wanted;
    bool fits = has_threads_enough(draft);
    draft->side[axis] = side;
    return fits ? (int)wanted : side;
}

typedef struct {
    int axis, side;
    double run; // that it lengthens, in bytes, and weighted
} Growth;

// Along the array's innermost axis that can grow. `spare` is the factor by which the box may.
static Growth growth_for(Draft *draft, const Column *column, double spare) {
    // A run that is written has more to lose at its ends, and a broadcast array's matters little.
    const opgen_image *image = column->image;
    double run = image->size * (double)column->repeats * (image->is_stored ? 0.5 : 1);
    for (int at = 0; at < draft->rank; at++) {
        int axis = column->order[at], side = draft->side[axis];
        run *= side;
        if (!is_cut(draft, axis))
            continue;
        double factor = spare >= 32 ? 4 : spare >= 2 ? 2 : spare;
        int wanted = (int)smaller((int64_t)(side * factor), draft->extent[axis]);
        wanted = folds(draft->plan->op) ? side_in_a_fold(draft, axis, wanted) : wanted;
        if (wanted > side)
            return (Growth){axis, wanted, run};
    }
    return (Growth){0};
}

// Spares a last box that is nearly empty, and starts runs on whole sectors where it can.
static int evened(int side, int64_t extent) {
    int unit = side >= 64 ? 16 : 1;
    int64_t boxes = divide_up(extent, side / unit * unit);
    return (int)divide_up(divide_up(extent, boxes), unit) * unit;
}

void opgen_choose_sides(Draft *draft, int room) {
    for (int axis = 0; axis < draft->rank; axis++)
        draft->side[axis] = 1;
    for (int volume = 1;;) {
        Growth best = {0};
        for (int at = 0; at < draft->count; at++) {
            Growth own = growth_for(draft, &draft->columns[at], (double)room / volume);
            best = own.side && (!best.side || own.run < best.run) ? own : best;
        }
        if (!best.side)
            break;
        volume = volume / draft->side[best.axis] * best.side;
        draft->side[best.axis] = best.side;
    }
    for (int axis = 0; axis < draft->rank; axis++)
        if (is_cut(draft, axis))
            draft->side[axis] = evened(draft->side[axis], draft->extent[axis]);
}
