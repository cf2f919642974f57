// The tiles of a MAP and of a REDUCE. schedule/tuning.def explains the thresholds.
#include "draft.h"

typedef struct {
    int64_t blocks; // that share a tile's rows
    int cluster;
} Split;

// One cluster spares a second launch, but wide ones leave multiprocessors idle if there are many.
static Split choose_split(const Draft *draft, int64_t tiles, int64_t tile_bytes) {
    const opgen_tuning *tuning = tuned(draft->plan);
    if (tile_bytes <= tuning->least_shared_bytes)
        return (Split){1, 1};
    int cluster = (int)smaller(draft->largest_cluster,
                               tiles > tuning->most_wide_clusters ? 8 : OPGEN_LARGEST_CLUSTER);
    int64_t most = divide_up(tile_bytes, tuning->least_block_bytes);
    int64_t blocks = divide_up(processors(draft->plan) * tuning->stream_blocks, tiles);
    if (blocks <= 2 * cluster || tile_bytes <= (int64_t)cluster * tuning->clustered_block_bytes)
        return (Split){smaller(smaller(blocks, most), cluster), cluster};
    // A MAP may need so many registers that not all of its blocks fit at once. More even that out.
    return (Split){smaller(blocks * (draft->folds ? 2 : 1), most), 1};
}

// The general kernels read any row in whole packs, and keep one state for each thread and column.
static const char *obstacle_in(const Draft *draft, const Rows *rows) {
    const opgen_tuning *tuning = tuned(draft->plan);
    int64_t bytes = draft->folds ? 0 : draft->size * rows->read;
    bool is_long = rows->length >= tuning->longest_narrow_row;
    if (rows->is_across)
        return bytes > tuning->large_call_bytes ? "it is large, and folds down columns" : NULL;
    if (rows->held < rows->pack &&
        bytes > (is_long ? tuning->unaligned_call_bytes : tuning->large_call_bytes))
        return REALIGNED;
    return NULL;
}

const char *opgen_shape_reduce(Draft *draft) {
    const opgen_tuning *tuning = tuned(draft->plan);
    Rows rows = opgen_measure_rows(draft, tuning->stream_across_bytes, PACK_BYTES);
    if (opgen_fits_a_thread(draft, &rows))
        return opgen_shape_thread_rows(draft, &rows), NULL;
    const char *obstacle = obstacle_in(draft, &rows);
    if (obstacle)
        return obstacle;
    int64_t tile_bytes = rows.length * rows.count * rows.read;
    Split split = choose_split(draft, divide_up(draft->size / rows.length, rows.count), tile_bytes);
    int most = split.cluster > 1 || split.blocks == 1 ? tuning->clustered_stream_bytes
                                                      : tuning->stream_bytes;
    int64_t share = power_above(divide_up(tile_bytes, split.blocks * tuning->stream_threads));
    int bytes = (int)larger(smaller(share, rows.is_across ? most : tuning->stream_bytes),
                            (int64_t)opgen_elements_for(draft, rows.read, tuning->stream_bytes) *
                                rows.read);
    opgen_cover_reduced(draft, rows.first,
                        opgen_budget_of(&rows, tuning->stream_threads, bytes, bytes));
    opgen_cover_the_rest(draft, &rows, tuning->stream_threads, tuning->thread_bytes);
    opgen_split_rows(draft, split.blocks, split.cluster);
    return NULL;
}

const char *opgen_shape_map(Draft *draft) {
    const opgen_plan *plan = draft->plan;
    if (next_reduced(draft, 0) < OPGEN_TILE_RANK)
        return opgen_shape_reduce(draft);
    ElementBytes bytes = opgen_element_bytes(draft);
    int pack = PACK_BYTES / bytes.widest, width = opgen_lead_width(draft, pack);
    bool may_yield = draft->size * bytes.widest > tuned(plan)->small_map_bytes && !draft->folds &&
                     !plan->op->small;
    if (may_yield && plan->layout && plan->layout->transposed)
        return "an input is transposed, and goes through shared memory";
    if (may_yield && 2 * width < pack)
        return REALIGNED;
    bool is_tiny = draft->size < tuned(plan)->tiny_map;
    draft->tile.axes[0].width = (int16_t)smaller(width, is_tiny ? larger(pack / 2, 1) : pack);
    opgen_cover_kept(draft, tuned(plan)->map_threads,
                     opgen_elements_for(draft, bytes.read, tuned(plan)->thread_bytes));
    opgen_settle_axes(draft);
    return NULL;
}
