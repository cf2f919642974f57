// A call's axes in the order of memory, and the three of them that its tile spans.
#include "draft.h"

static const int64_t no_strides[OPGEN_POSITION + 1];

// A row's own strides decide, so that its folds are the same among any other rows.
static int leading_array(const Draft *draft, const opgen_layout *layout) {
    const opgen_op *op = draft->plan->op;
    const opgen_axes *axes = folds(op) && layout->folded.size > 1 ? &layout->folded : &layout->kept;
    int lead = 0, best = -1;
    for (int arg = 0; arg < op->arg_count; arg++) {
        if (!is_present(draft, arg))
            continue;
        int score = 0;
        for (int axis = 0; has_extent(op, arg, OPGEN_EXTENT_ELEMENT) && axis < axes->rank; axis++)
            score += 2 * (axes->stride[axis][arg] != 0);
        score += score > 0 && is_written(op, arg) != folds(op);
        if (score > best)
            lead = arg, best = score;
    }
    return lead;
}

static bool lies_inside(const Draft *draft, const int64_t *kept, const int64_t *folded) {
    int64_t own = magnitude(kept[draft->lead]);
    return own != 0 && own < magnitude(folded[draft->lead]);
}

static void merge_axes(Draft *draft, const opgen_layout *layout) {
    const opgen_axes *kept = &layout->kept, *folded = &layout->folded;
    int kept_rank = kept->size > 1 ? kept->rank : 0,
        folded_rank = folded->size > 1 ? folded->rank : 0;
    int64_t rows = 1;
    draft->rank = 0;
    for (int k = 0, f = 0; k < kept_rank || f < folded_rank;) {
        Axis *axis = &draft->axes[draft->rank++];
        if (f == folded_rank ||
            (k < kept_rank && lies_inside(draft, kept->stride[k], folded->stride[f]))) {
            *axis = (Axis){kept->extent[k], kept->stride[k], rows, .is_batch = k == kept_rank - 1};
            rows *= kept->extent[k++];
        } else {
            *axis = (Axis){folded->extent[f], folded->stride[f], .is_folded = true};
            f++;
        }
    }
    if (folds(draft->plan->op) && folded_rank == 0)
        draft->axes[draft->rank++] = (Axis){1, no_strides, .is_folded = true};
    while (draft->rank < OPGEN_TILE_RANK)
        draft->axes[draft->rank++] = (Axis){1, no_strides, 0, false, false, false, 0};
}

bool opgen_all_fold_along(const Axis *axis, uint32_t outputs) {
    bool all = outputs && axis->extent > 1;
    for (; all && outputs; outputs &= outputs - 1)
        all = axis->strides[__builtin_ctz(outputs)] == 0;
    return all;
}

uint32_t opgen_moving_along_rows(const Draft *draft, uint32_t arrays) {
    for (const Axis *axis = draft->axes; axis < draft->axes + draft->rank; axis++)
        for (uint32_t left = axis->is_folded ? arrays : 0; left; left &= left - 1)
            if (opgen_all_fold_along(axis, left & -left))
                arrays &= ~(left & -left);
    return arrays;
}

static bool any_axis_serves(const Draft *draft, uint32_t outputs) {
    for (int a = 0; a < draft->rank; a++)
        if (opgen_all_fold_along(&draft->axes[a], outputs))
            return true;
    return false;
}

// A MAP is shaped as a REDUCE of the axes along which as many as possible of its outputs fold.
static void mark_reduced(Draft *draft) {
    uint32_t served = 0;
    for (uint32_t left = folds(draft->plan->op) ? 0 : draft->folds; left; left &= left - 1)
        served |= any_axis_serves(draft, served | (left & -left)) ? left & -left : 0;
    for (Axis *axis = draft->axes; axis < draft->axes + draft->rank; axis++) {
        axis->is_reduced = axis->is_folded || opgen_all_fold_along(axis, served);
        axis->is_batch &= !axis->is_reduced;
    }
}

static int longest_axis(const Draft *draft, unsigned among) {
    int found = -1;
    for (int a = 0; a < draft->rank; a++)
        if (among >> a & 1 && (found < 0 || draft->axes[a].extent > draft->axes[found].extent))
            found = a;
    return found;
}

static void choose(unsigned *chosen, int a) {
    if (a >= 0 && __builtin_popcount(*chosen) < OPGEN_TILE_RANK)
        *chosen |= 1U << a;
}

// The last of the chosen axes gives way, if that spares very many small blocks.
static unsigned lengthen(const Draft *draft, unsigned chosen) {
    int least = tuned(draft->plan)->least_tile;
    int last = 31 - __builtin_clz(chosen), longest = longest_axis(draft, ~chosen);
    int64_t size = 1;
    for (int a = 0; a < draft->rank; a++)
        size *= chosen >> a & 1 ? draft->axes[a].extent : 1;
    bool is_better = size < least && longest > last && draft->size / size > least &&
                     draft->axes[longest].extent > draft->axes[last].extent;
    if (is_better && !draft->axes[last].is_reduced) {
        chosen &= ~(1U << last);
        choose(&chosen, longest);
    }
    return chosen;
}

// A row's axes, the contiguous one, the best for a loop, and then the innermost.
static unsigned tile_axes(const Draft *draft) {
    uint32_t sums = folds(draft->plan->op) ? column_sums(draft) : 0;
    unsigned chosen = 1, for_loops = 0;
    for (int a = 0; a < draft->rank; a++) {
        const Axis *axis = &draft->axes[a];
        choose(&chosen, axis->is_folded ? a : -1);
        for_loops |= (unsigned)(sums ? opgen_all_fold_along(axis, sums) : axis->is_reduced) << a;
    }
    choose(&chosen, longest_axis(draft, for_loops));
    for (int a = 0; a < draft->rank; a++)
        choose(&chosen, a);
    return draft->folds ? chosen : lengthen(draft, chosen);
}

void opgen_arrange_axes(Draft *draft, const opgen_layout *layout) {
    draft->lead = leading_array(draft, layout);
    merge_axes(draft, layout);
    mark_reduced(draft);
    unsigned chosen = tile_axes(draft);
    for (int to = 0; chosen; to++, chosen &= chosen - 1) {
        Axis moved = draft->axes[__builtin_ctz(chosen)];
        for (int at = __builtin_ctz(chosen); at > to; at--)
            draft->axes[at] = draft->axes[at - 1];
        draft->axes[to] = moved;
        draft->tile.axes[to] = (opgen_axis_tile){1, 1, 1, 1, .is_folded = moved.is_folded};
    }
    draft->tile.rank = (int16_t)draft->rank;
}
