// The tile of a SCAN.
#include "draft.h"

// A thread's run is contiguous, so a warp's accesses are not. The general kernels stage theirs, and
// can transpose them too.
static bool is_better_staged(const Draft *draft, const Rows *rows) {
    const opgen_tuning *tuning = tuned(draft->plan);
    int64_t bytes = draft->folds ? 0 : draft->size * rows->read;
    if (opgen_widest_inner_stride(draft) > 1 || (!rows->is_across && rows->held < 4))
        return bytes > tuning->unaligned_call_bytes;
    return !rows->is_across && bytes > tuning->large_call_bytes;
}

const char *opgen_shape_scan(Draft *draft) {
    const opgen_tuning *tuning = tuned(draft->plan);
    Rows rows = opgen_measure_rows(draft, tuning->scan_across_bytes, tuning->scan_width);
    if (is_better_staged(draft, &rows))
        return "it is large, and its lines go through shared memory";
    int a = next_reduced(draft, 0);
    opgen_axis_tile *axis = &draft->tile.axes[a];
    int run = (int)larger(tuning->scan_elements / rows.width, 1);
    // Unaligned runs are read an element at a time, so short ones keep a warp's reads together.
    int64_t least_run = larger(power_above(divide_up(rows.length, tuning->scan_threads)), 4);
    if (!rows.is_across && axis->width < 4)
        run = (int)smaller(run, least_run);
    if (rows.is_across || axis->width < 4)
        axis->width = (int16_t)smaller(run, power_above(rows.length));
    else if (rows.length % run == 0 && rows.length >= 1024)
        axis->width =
            (int16_t)larger(rows.length > tuning->short_scan ? run : run / 2, axis->width);
    int64_t most = power_below(larger(tuning->scan_threads / rows.threads, 1));
    axis->threads = (int16_t)smaller(power_above(divide_up(rows.length, axis->width)), most);
    int least = threads_of(&draft->tile) * rows.threads;
    bool is_short = rows.length <= (int64_t)WARP * axis->width;
    opgen_cover_kept(draft, (int)larger(tuning->tile_threads, least),
                     is_short ? opgen_elements_for(draft, rows.read, tuning->thread_bytes) : 1);
    opgen_settle_axes(draft);
    int64_t lines = blocks_beside(draft, a), tiles = draft->axes[a].clusters;
    int64_t blocks = smaller(tiles, tuning->scan_blocks * processors(draft->plan) / lines);
    axis->cluster =
        (int16_t)smaller(blocks == tiles ? power_above(blocks) : power_below(larger(blocks, 1)),
                         draft->largest_cluster);
    opgen_settle_axes(draft);
    if (lines * axis->cluster < processors(draft->plan) &&
        draft->axes[a].clusters > tuning->most_scan_turns && !draft->folds)
        return "it has few lines, and long ones, for which many blocks look back";
    opgen_loop_along(draft, a, 1);
    if (draft->tile.loop_axis != OPGEN_NO_AXIS) {
        draft->tile.prefetch = OPGEN_PREFETCH_TO_REGISTERS;
        draft->tile.runs_back = draft->needs.is_reverse;
    }
    return NULL;
}
