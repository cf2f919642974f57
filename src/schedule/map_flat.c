// A MAP whose outputs are contiguous, as one run of packs that takes no notice of rows.
#include "shapes.h"

// Indices and offsets are 32 bits, with room for a thread's packs beyond the end.
enum { LARGEST = INT32_MAX / 8 * 7 };

// Returns false if the offsets are too large.
static bool find_walk(const opgen_axes *axes, int column, opgen_flat_walk *walk) {
    int64_t period = 1, continued = axes->stride[0][column], span = 0;
    walk->step = (int)continued;
    walk->jumps = 0;
    for (int axis = 0; axis < axes->rank; axis++) {
        int64_t stride = axes->stride[axis][column];
        if (stride != continued) {
            walk->jump[walk->jumps].period = opgen_short_divisor_of(period);
            walk->jump[walk->jumps++].by = (int)(stride - continued);
        }
        continued = stride * axes->extent[axis];
        period *= axes->extent[axis];
        span += magnitude(continued);
    }
    return span <= LARGEST;
}

// After how many elements an array's values come round again.
static int64_t period_of(const opgen_axes *axes, int column) {
    int64_t period = axes->size;
    for (int axis = axes->rank - 1; axis >= 0 && axes->stride[axis][column] == 0; axis--)
        period /= axes->extent[axis];
    return period;
}

static bool is_broadcast(const opgen_axes *axes, int column) {
    for (int axis = 0; axis < axes->rank; axis++)
        if (axes->stride[axis][column] == 0)
            return true;
    return false;
}

// The fewest packs that are whole periods and whole cache lines, and keep a block's threads apart.
static int64_t spacing_for(int64_t period, int width) {
    int64_t spacing = period >> smaller(__builtin_ctzll(period), log2_up(width));
    while (spacing % 8 != 0 || spacing < OPGEN_FLAT_THREADS)
        spacing *= 2;
    return spacing;
}

// Whether neighbours mostly share their sectors: it is only sliced, or its runs are long.
static bool keeps_together(const opgen_plan *plan, const opgen_flat_walk *walk, int64_t size) {
    bool goes_back = false;
    for (int at = 0; at < walk->jumps; at++)
        goes_back |= walk->jump[at].by < 0;
    return !goes_back ||
           (walk->step == 1 && walk->jump[0].period.value * size >= tuned(plan)->shortest_flat_run);
}

// Reading by single elements suits an input that is small, or that keeps together.
static bool suits(const opgen_plan *plan, const opgen_layout *layout, int column,
                  const opgen_flat_walk *walk) {
    if (column == OPGEN_POSITION)
        return walk->jumps == 0;
    if (walk->is_flat || is_written(plan->op, column))
        return walk->is_flat;
    return !(layout->transposed >> column & 1) &&
           (is_broadcast(&layout->kept, column) ||
            keeps_together(plan, walk, size_of(plan, column)));
}

static void deal_out(opgen_flat_shape *shape, int64_t spacing, int rounds) {
    int64_t stretches = divide_up(larger(shape->packs, 1), spacing * OPGEN_FLAT_DEPTH * rounds);
    shape->spacing = opgen_short_divisor_of(spacing);
    shape->rounds = rounds;
    shape->blocks = divide_up(stretches * spacing, OPGEN_FLAT_THREADS);
}

// About how many instructions a thread spends on each element of an array, to find it.
static int cost_of_picking(const opgen_flat_walk *walk) {
    if (walk->is_flat || walk->is_steady)
        return 0;
    return !walk->has_long_rows ? 3 + 3 * walk->jumps : walk->step == 0 ? 1 : 5;
}

// Returns false if this array does not suit.
static bool plan_walk(const opgen_plan *plan, const opgen_layout *layout, int column, int width,
                      opgen_flat_walk *walk) {
    if (!find_walk(&layout->kept, column, walk))
        return false;
    walk->is_flat =
        column != OPGEN_POSITION && walk->step == 1 && walk->jumps == 0 &&
        misalignment(plan, column, width) == misalignment(plan, first_written(plan->op), width);
    walk->row = walk->jumps ? walk->jump[0].period : opgen_short_divisor_of(layout->kept.size);
    walk->has_long_rows = width >= OPGEN_WIDE_PACK && (walk->step == 0 || walk->step == 1) &&
                          (int)walk->row.value >= width;
    return suits(plan, layout, column, walk);
}

opgen_flat_shape opgen_shape_flat(const opgen_plan *plan, const opgen_layout *layout, int width,
                                  const Walked *walked, opgen_flat_walk *walks) {
    const opgen_axes *axes = &layout->kept;
    int leader = first_written(plan->op);
    if (leader < 0 || axes->size > LARGEST || is_forced(plan, OPGEN_FORCE_TILES))
        return (opgen_flat_shape){0};
    int64_t head = smaller(-misalignment(plan, leader, width) & (width - 1), axes->size);
    opgen_flat_shape shape = {head, (axes->size - head) / width, .size = axes->size};

    bool is_long = shape.packs >= tuned(plan)->flat_long * processors(plan);
    int rounds = is_long ? tuned(plan)->flat_rounds : 1;
    int64_t spacing = OPGEN_FLAT_THREADS, longest_period = 0, picking = 0, bytes = 0;
    for (const int *column = walked->columns; column < walked->columns + walked->count; column++) {
        opgen_flat_walk *walk = walks++;
        if (!plan_walk(plan, layout, *column, width, walk))
            return (opgen_flat_shape){0};
        // Each period divides the longer ones, so the longest suits them all.
        int64_t period = period_of(axes, *column), own = spacing_for(period, width);
        walk->is_steady = own * OPGEN_FLAT_DEPTH * rounds <= shape.packs;
        if (walk->is_steady && period > longest_period) {
            longest_period = period;
            spacing = own;
        }
        if (*column != OPGEN_POSITION) {
            picking += cost_of_picking(walk);
            bytes += is_broadcast(axes, *column) ? 0 : size_of(plan, *column);
        }
    }
    shape.is_steady = picking == 0;
    if (!is_long || 10 * picking <= tuned(plan)->most_picking * bytes)
        deal_out(&shape, spacing, longest_period ? rounds : 1);
    return shape;
}
