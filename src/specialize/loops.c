// The axis along which a block takes one tile after another, and how many blocks share it.
#include "draft.h"

static int axis_with_most_tiles(const Draft *draft, bool is_reduced, uint32_t sums) {
    int found = OPGEN_NO_AXIS;
    FOR_EACH_TILE_AXIS (a) {
        const Axis *axis = &draft->axes[a];
        if (axis->is_reduced == is_reduced && (!sums || opgen_all_fold_along(axis, sums)) &&
            (found < 0 || axis->clusters > draft->axes[found].clusters))
            found = a;
    }
    return found;
}

// So that all take about as many turns.
void opgen_loop_along(Draft *draft, int a, int64_t clusters) {
    int64_t tiles = draft->axes[a].clusters, turns = divide_up(tiles, larger(clusters, 1));
    draft->axes[a].clusters = divide_up(tiles, turns);
    draft->tile.loop_axis = (int16_t)(turns > 1 ? a : OPGEN_NO_AXIS);
}

// By each thread. What stays from turn to turn of that loop is in its compute type.
static int64_t count_held_bytes(const Draft *draft, int loop_axis) {
    const opgen_plan *plan = draft->plan;
    int64_t bytes = 0;
    for (int arg = 0; arg < plan->op->arg_count; arg++) {
        if (!is_present(draft, arg) || (is_written(plan->op, arg) && !is_among(draft->folds, arg)))
            continue;
        bool stays = draft->axes[loop_axis].strides[arg] == 0;
        bytes +=
            opgen_count_held(draft, arg) * (stays ? total_size(plan, arg) : size_of(plan, arg));
    }
    return bytes;
}

// The kernel's own, static, shared memory is at most 48 KB.
static bool can_stage(const Draft *draft) {
    const opgen_device *device = opgen_queue_device(draft->plan->queue);
    return draft->axes[0].is_folded && device->architecture >= 80 &&
           opgen_staged_bytes(draft) + (48 << 10) <= device->shared_bytes;
}

// A persistent grid, whose blocks keep their column sums in registers from row to row.
void opgen_loop_over_rows(Draft *draft) {
    const opgen_tuning *tuning = tuned(draft->plan);
    uint32_t sums = column_sums(draft);
    int a = sums ? axis_with_most_tiles(draft, false, sums) : OPGEN_NO_AXIS;
    if (a == OPGEN_NO_AXIS)
        return;
    opgen_tile *tile = &draft->tile;
    int64_t threads = round_up(threads_of(tile), WARP);
    int64_t registers = round_up(count_held_bytes(draft, a) / 4 + tuning->spare_registers, 8);
    int64_t each = clamped(REGISTERS / threads / registers, 1, 1024 / threads);
    int64_t resident = each * processors(draft->plan);
    opgen_loop_along(
        draft, a, (cluster_of(tile) > 1 ? resident * 7 / 8 : resident) / blocks_beside(draft, a));
    if (tile->loop_axis == OPGEN_NO_AXIS)
        return;
    tile->min_blocks = (int16_t)each;
    tile->prefetch = can_stage(draft) ? OPGEN_PREFETCH_TO_SHARED : OPGEN_NO_PREFETCH;
}

static int64_t splits_of(const Draft *draft) {
    int64_t splits = 1;
    FOR_EACH_TILE_AXIS (a)
        splits *= draft->axes[a].is_folded ? draft->axes[a].clusters : 1;
    return splits;
}

// So many blocks share each row, in clusters of up to so many.
void opgen_split_rows(Draft *draft, int64_t blocks, int cluster) {
    int a = axis_with_most_tiles(draft, true, 0);
    int64_t others = 1;
    FOR_EACH_TILE_AXIS (other)
        others *= other != a && draft->axes[other].is_reduced ? draft->axes[other].clusters : 1;
    blocks = clamped(blocks / others, 1, draft->axes[a].clusters);
    bool fills_one = blocks == draft->axes[a].clusters && blocks <= cluster;
    draft->tile.axes[a].cluster =
        (int16_t)smaller(fills_one ? power_above(blocks) : power_below(blocks), cluster);
    opgen_settle_axes(draft);
    opgen_loop_along(draft, a, fills_one ? 1 : blocks / draft->tile.axes[a].cluster);
    if (splits_of(draft) > 1 && draft->needs.passes > 0)
        draft->tile.pass = 0;
}
