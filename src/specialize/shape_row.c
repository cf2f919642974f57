// The tile of a ROW. How a row is folded must not depend on the other rows.
#include "draft.h"

static bool is_gradient(const Draft *draft) {
    return draft->plan->op->gradients;
}

static bool writes_elements(const opgen_op *op) {
    return output_with(op, OPGEN_EXTENT_ELEMENT) >= 0 || output_with(op, OPGEN_EXTENT_COLUMN) >= 0;
}

static void clear_tile(Draft *draft) {
    FOR_EACH_TILE_AXIS (a)
        draft->tile.axes[a] = (opgen_axis_tile){1, 1, 1, 1, .is_folded = draft->axes[a].is_folded};
}

// ---- Rows that stay in registers ----------------------------------------------------------------

static bool cover_in_blocks(Draft *draft, const Rows *rows, Budget budget, int most_blocks) {
    if (opgen_cover_reduced(draft, rows->first, budget) > most_blocks)
        return false;
    FOR_EACH_TILE_AXIS (a)
        if (draft->axes[a].is_reduced)
            draft->tile.axes[a].cluster = (int16_t)tiles_along(draft, a);
    return true;
}

// That a thread would keep for each element, if there were many rows. One gradient is taken to be
// the whole's, and so to need none.
static int count_sum_bytes(const Draft *draft) {
    const opgen_plan *plan = draft->plan;
    int bytes = 0;
    bool has_whole = !plan->op->gradients;
    for (uint32_t left = opgen_moving_along_rows(draft, plan->op->foldable & ~plan->absent); left;
         left &= left - 1) {
        bool is_whole =
            !has_whole && has_extent(plan->op, __builtin_ctz(left), OPGEN_EXTENT_ELEMENT);
        bytes += is_whole ? 0 : (int)total_size(plan, __builtin_ctz(left));
        has_whole |= is_whole;
    }
    return bytes;
}

// Each round of a search costs a thread as much as some dozens of elements do.
static int64_t searched_packs(const Draft *draft, const Rows *rows) {
    const opgen_tuning *tuning = tuned(draft->plan);
    int64_t elements =
        !draft->needs.brackets ? tuning->best_elements
        : rows->length <= WARP * tuning->short_search_elements || draft->needs.locates
            ? tuning->short_search_elements
            : tuning->long_search_elements;
    return larger(elements / rows->pack, 1);
}

// That each thread should hold of a row. Each collective costs every thread as much, whatever it
// holds, and a row that one warp can hold needs no barrier.
static int64_t wanted_packs(const Draft *draft, const Rows *rows) {
    const opgen_tuning *tuning = tuned(draft->plan);
    int64_t packs = divide_up(rows->length * rows->count, rows->pack);
    bool is_short = packs <= tuning->warp_row_packs;
    if (draft->needs.searches)
        return searched_packs(draft, rows);
    // A transposed array is best served by a warp that spans eight rows.
    if (!rows->is_across && opgen_widest_inner_stride(draft) >= 2 * rows->pack)
        return is_short ? larger(divide_up(packs, WARP / 8), 4) : 4;
    if (is_short && !writes_elements(draft->plan->op))
        return clamped(packs / 2, 1, tuning->folded_packs);
    if (packs <= (is_gradient(draft) ? 2 : WARP))
        return 1;
    if (is_short)
        return rows->held == rows->pack ? larger(packs / WARP, 2) : 2;
    bool is_costly = draft->needs.result_bytes / OPGEN_LARGEST_RESULT >= tuning->many_collectives &&
                     !count_sum_bytes(draft);
    bool is_long = packs + (draft->needs.passes > 1) > tuning->long_row_packs;
    return is_costly || is_long ? 4 : 2;
}

// `rows->read` also counts what a thread keeps of column sums.
static bool cover_in_one_block(Draft *draft, const Rows *rows) {
    const opgen_tuning *tuning = tuned(draft->plan);
    int pack_bytes = rows->pack * rows->read, wanted = (int)wanted_packs(draft, rows);
    int most = (int)larger(2 * tuning->most_row_bytes / pack_bytes, tuning->least_most_packs);
    bool is_short = rows->length <= (int64_t)tuning->warp_row_packs * rows->pack;
    // A warp that holds a whole row needs no barrier, which is worth more registers.
    most = is_short ? (int)larger(most, tuning->warp_row_packs / WARP) : most;
    wanted = wanted <= most ? wanted : is_short ? most : (int)power_below(most);
    Budget budget =
        opgen_budget_of(rows, tuning->most_row_threads, wanted * pack_bytes, most * pack_bytes);
    return cover_in_blocks(draft, rows, budget, 1);
}

// A gradient has more to pay for each block's exchanges, so its blocks take twice the bytes where
// that is no more elements.
static int block_scale(const Draft *draft, const Rows *rows) {
    return is_gradient(draft) && !rows->is_across && rows->read * rows->pack > PACK_BYTES ? 2 : 1;
}

// Of the smallest blocks that will do.
static bool cover_in_cluster(Draft *draft, const Rows *rows) {
    const opgen_tuning *tuning = tuned(draft->plan);
    int scale = block_scale(draft, rows);
    int threads = tuning->clustered_threads / scale, bytes = tuning->clustered_bytes * scale;
    if (draft->needs.brackets)
        bytes = tuning->long_search_elements * rows->read;
    for (; threads <= 512; *(bytes < tuning->most_row_bytes * scale ? &bytes : &threads) *= 2)
        if (cover_in_blocks(draft, rows, opgen_budget_of(rows, threads, bytes, bytes),
                            draft->largest_cluster))
            return true;
    return false;
}

// Where rows lie across, a narrower tile holds longer ones.
static bool narrow_to_fit(Draft *draft, Rows *rows) {
    const opgen_tuning *tuning = tuned(draft->plan);
    for (int bytes = tuning->row_across_bytes / 2;
         bytes >= SECTOR && rows->length * rows->count * rows->read > tuning->across_tile_bytes;
         bytes /= 2) {
        clear_tile(draft);
        *rows = opgen_measure_rows(draft, bytes, tuning->row_across_width);
    }
    return rows->length * rows->count * rows->read <= tuning->most_across_tile_bytes;
}

static bool cover_resident(Draft *draft, Rows *rows) {
    if (rows->is_across && !rows->first && !narrow_to_fit(draft, rows))
        return false;
    int64_t most = (int64_t)tuned(draft->plan)->row_block_bytes * block_scale(draft, rows);
    bool is_short = rows->length * rows->count * rows->read <= most || draft->largest_cluster == 1;
    Rows held = *rows;
    held.read += count_sum_bytes(draft) / 2;
    return (is_short && cover_in_one_block(draft, &held)) || cover_in_cluster(draft, &held);
}

// A small call deals each of a warp's steps to another warp, which changes no result.
static void spread_steps(Draft *draft, const Rows *rows) {
    opgen_axis_tile *axis = &draft->tile.axes[0];
    int threads = axis->threads * axis->steps;
    if (rows->is_across || draft->needs.searches || draft->axes[0].extent != rows->length ||
        axis->width < rows->pack || axis->threads > WARP || axis->cluster > 1 ||
        threads % WARP != 0 || axis->steps < 3 ||
        draft->size / axis->width > processors(draft->plan) * tuned(draft->plan)->spread_threads)
        return;
    draft->tile.spread = axis->steps;
    axis->threads = (int16_t)threads;
    axis->steps = 1;
}

static int count_along(const opgen_tile *tile) {
    int count = 1;
    FOR_EACH_TILE_AXIS (a)
        count *= tile->axes[a].is_folded ? tile->axes[a].width * tile->axes[a].steps : 1;
    return count;
}

// While one of a multiprocessor's blocks waits for its row or its cluster, others must have work.
static bool needs_company(const Draft *draft) {
    const opgen_tile *tile = &draft->tile;
    if (cluster_of(tile) > 1)
        return tile->recomputes && threads_of(tile) <= 256;
    return threads_of(tile) > 256 && draft->size > tuned(draft->plan)->early_column_size;
}

// Few blocks of long rows fit on a multiprocessor, and none loads while it computes.
static void prefetch_ahead(Draft *draft, const Rows *rows) {
    const opgen_tuning *tuning = tuned(draft->plan);
    int64_t bytes = draft->size * rows->read;
    if (draft->tile.loop_axis != OPGEN_NO_AXIS || rows->is_across ||
        !writes_elements(draft->plan->op) || bytes < tuning->least_prefetched_call ||
        rows->length * rows->read < tuning->least_prefetched_row)
        return;
    draft->tile.prefetch = OPGEN_PREFETCH_TO_L2;
    draft->ahead = divide_up(tuning->ahead_bytes, divide_up(bytes, clusters_of(draft)));
}

// It doubles the code, of which NVRTC inlines only so much.
static bool guesses_picks(const Draft *draft, const Rows *rows) {
    return !rows->is_across && rows->held >= 4 &&
           rows->length >= tuned(draft->plan)->shortest_guessed_row &&
           count_along(&draft->tile) <= (is_gradient(draft) ? 40 : 64);
}

static void finish_resident(Draft *draft, const Rows *rows) {
    const opgen_tuning *tuning = tuned(draft->plan);
    opgen_tile *tile = &draft->tile;
    int kept = is_gradient(draft)      ? tuning->kept_gradient_elements
               : draft->needs.searches ? tuning->kept_search_elements
                                       : tuning->kept_elements;
    tile->recomputes = (int16_t)(count_along(tile) * rows->width > kept);
    if (needs_company(draft) && rows->pack >= 4 && !rows->is_across &&
        block_scale(draft, rows) == 1)
        tile->min_blocks = (int16_t)(tuning->resident_threads / threads_of(tile));
    if (draft->needs.searches)
        tile->min_blocks =
            (int16_t)(cluster_of(tile) > 1 ? tuning->searching_threads / threads_of(tile) : 0);
    tile->guesses_picks = guesses_picks(draft, rows);
    opgen_loop_over_rows(draft);
    prefetch_ahead(draft, rows);
}

// ---- Rows that are read in each pass ------------------------------------------------------------

// Each block of the next launch reads all of a row's states, so there must not be too many.
static void shape_streamed_rows(Draft *draft) {
    const opgen_tuning *tuning = tuned(draft->plan);
    clear_tile(draft);
    Rows rows = opgen_measure_rows(draft, tuning->long_rows_across_bytes, tuning->row_across_width);
    int bytes = tuning->long_rows_bytes;
    opgen_cover_reduced(draft, rows.first,
                        opgen_budget_of(&rows, tuning->stream_threads, bytes, bytes));
    opgen_cover_the_rest(draft, &rows, tuning->stream_threads, tuning->thread_bytes);
    int64_t run = rows.is_across ? lead_stride(draft, next_reduced(draft, rows.first)) : 1;
    int64_t beside = rows.is_across ? divide_up(run, (int64_t)rows.threads * rows.held) : 1;
    int64_t blocks = tuning->long_rows_blocks * (rows.is_across ? 1 : 2);
    blocks = clamped(blocks / beside, 1, rows.first ? tuning->most_interleaved_splits : blocks);
    blocks = smaller(blocks, rows.length / tuning->least_split + 1);
    int cluster = rows.is_across && !rows.first ? tuning->long_rows_cluster : 1;
    opgen_split_rows(draft, blocks, (int)smaller(cluster, draft->largest_cluster));
    // All of the blocks must fit at once.
    draft->tile.min_blocks =
        (int16_t)(rows.is_across ? tuning->long_rows_threads / threads_of(&draft->tile) : 0);
    if (column_sums(draft) && draft->needs.passes > 0)
        draft->tile.pass = 0;
}

// ---- Choosing -----------------------------------------------------------------------------------

const char *opgen_shape_row(Draft *draft) {
    const opgen_tuning *tuning = tuned(draft->plan);
    Rows rows = opgen_measure_rows(draft, tuning->row_across_bytes, tuning->row_across_width);
    int bytes = tuning->thread_bytes;
    if (!rows.is_across && rows.held == 1 && rows.pack > 4 &&
        draft->axes[0].extent == rows.length && rows.length >= tuning->longest_narrow_row &&
        count_sum_bytes(draft) == 0 && !draft->plan->op->small)
        return REALIGNED;
    if (draft->needs.locates && rows.length >= tuning->shortest_searched_row)
        return "its rows are long, and searched for a position";
    if (opgen_fits_a_thread(draft, &rows)) {
        opgen_shape_thread_rows(draft, &rows);
    } else if (draft->needs.passes == 0) {
        opgen_cover_reduced(draft, rows.first,
                            opgen_budget_of(&rows, tuning->stream_threads, bytes, bytes));
        opgen_cover_the_rest(draft, &rows, tuning->tile_threads, bytes);
    } else if (cover_resident(draft, &rows)) {
        bool has_few_sums = column_sums(draft) && draft->size <= tuning->early_column_size;
        spread_steps(draft, &rows);
        opgen_cover_the_rest(draft, &rows,
                             has_few_sums ? tuning->summing_threads : tuning->tile_threads, bytes);
    } else if (draft->needs.searches) {
        return "its rows are searched, and do not fit in registers";
    } else {
        return shape_streamed_rows(draft), NULL;
    }
    return finish_resident(draft, &rows), NULL;
}

// It has the same threads, and so adds up the splits as the passes did.
void opgen_shape_last_launch(Draft *draft) {
    opgen_tile *tile = &draft->tile;
    int a = tile->loop_axis;
    int64_t blocks = a == OPGEN_NO_AXIS ? 0 : draft->axes[a].clusters * tile->axes[a].cluster;
    FOR_EACH_TILE_AXIS (each)
        tile->axes[each].cluster = 1;
    tile->loop_axis = OPGEN_NO_AXIS;

    opgen_settle_axes(draft);
    if (!writes_elements(draft->plan->op)) {
        FOR_EACH_TILE_AXIS (each)
            draft->axes[each].clusters =
                draft->axes[each].is_folded ? 1 : draft->axes[each].clusters;
    } else if (column_sums(draft)) {
        opgen_loop_over_rows(draft);
    } else if (a != OPGEN_NO_AXIS) {
        opgen_loop_along(draft, a, blocks);
    }
}
