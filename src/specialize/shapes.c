// The tile for each kind of call. schedule/tuning.def explains the thresholds.
#include "draft.h"

// How the reduced axes lie in memory, by their own extents and strides alone.
typedef struct {
    int pack;    // the elements in a thread's widest access
    int read;    // bytes, for each element
    int first;   // of the axes that have yet to get their threads
    int threads; // that stand side by side across the rows, or 1
    int width;   // that each of those can take
    int held;    // by a thread in each step
    int count;   // that a tile takes side by side
    bool is_across;
    int64_t length;
} Rows;

static int next_reduced(const Draft *draft, int a) {
    while (a < OPGEN_TILE_RANK && !draft->axes[a].is_reduced)
        a++;
    return a;
}

// As in a group of a channels-last image: a few neighbours, and then a gap for other rows'.
static bool is_interleaved(const Draft *draft, int widest) {
    int second = next_reduced(draft, 1);
    int64_t extent = draft->axes[0].extent;
    return second < OPGEN_TILE_RANK && extent * widest < tuned(draft->plan)->interleaved_bytes &&
           lead_stride(draft, second) >= 2 * extent;
}

static void measure_across(Draft *draft, Rows *rows, int bytes, int most_width) {
    opgen_axis_tile *axis = &draft->tile.axes[0];
    int64_t run = lead_stride(draft, next_reduced(draft, rows->first)), inner = 1;
    if (rows->first > 0) {
        inner = draft->axes[0].extent;
        axis->threads = (int16_t)(inner / axis->width);
    } else {
        rows->held = rows->width = opgen_width_for(run, (int)smaller(most_width, rows->pack));
        if (!draft->axes[0].is_reduced)
            axis->width = (int16_t)opgen_lead_width(draft, rows->width);
    }
    run = smaller(run, (int64_t)bytes * rows->pack / PACK_BYTES);
    int threads = (int)smaller(power_above(divide_up(run, inner * rows->width)), WARP);
    rows->threads = axis->threads * threads;
    rows->count = threads * rows->width;
    rows->is_across = true;
}

// A tile takes so many bytes across the rows, if that is how they lie.
static Rows measure_rows(Draft *draft, int across_bytes, int across_width) {
    ElementBytes bytes = opgen_element_bytes(draft);
    Rows rows = {PACK_BYTES / bytes.widest, bytes.read, 0, 1, 1, 1, 1, false, 1};
    FOR_EACH_TILE_AXIS(a)
    rows.length *= draft->axes[a].is_reduced ? draft->axes[a].extent : 1;
    bool is_along = draft->axes[0].is_reduced && lead_stride(draft, 0) <= 1;
    if (is_along) {
        int64_t extent = draft->axes[0].extent;
        bool may_narrow =
            extent < tuned(draft->plan)->longest_narrow_row || extent % rows.pack == 0;
        rows.held = draft->tile.axes[0].width =
            (int16_t)(may_narrow ? opgen_width_for(extent, rows.pack) : 1);
        rows.first = is_interleaved(draft, bytes.widest);
    }
    if (!is_along || rows.first)
        measure_across(draft, &rows, across_bytes, across_width);
    return rows;
}

static int steps_for(const Rows *rows, int bytes) {
    return (int)clamped(bytes / rows->read / rows->held, 1, 32);
}

static Budget budget_of(const Rows *rows, int threads, int bytes, int most_bytes) {
    return (Budget){(int)power_below(larger(threads / rows->threads, 1)), steps_for(rows, bytes),
                    steps_for(rows, most_bytes)};
}

static int64_t wave_of(const Draft *draft) {
    return processors(draft->plan) * tuned(draft->plan)->wave_threads;
}

// A small call spreads thinly, and a large one needs each thread to have more loads in flight.
static int elements_for(const Draft *draft, int read, int most_bytes) {
    return (int)power_below(clamped(draft->size / wave_of(draft), 1, larger(most_bytes / read, 1)));
}

static void cover_the_rest(Draft *draft, const Rows *rows, int threads) {
    int least = threads_of(&draft->tile) / draft->tile.axes[0].threads * rows->threads;
    opgen_cover_kept(draft, (int)larger(threads, rows->is_across ? least : 1),
                     elements_for(draft, rows->read, tuned(draft->plan)->thread_bytes));
    opgen_settle_axes(draft);
}

// ---- Rows that one thread holds -----------------------------------------------------------------

static bool fits_a_thread(const Draft *draft, const Rows *rows) {
    const opgen_tuning *tuning = tuned(draft->plan);
    if (next_reduced(draft, next_reduced(draft, 0) + 1) < OPGEN_TILE_RANK)
        return false;
    return rows->is_across ? rows->length <= tuning->thread_row_across
                           : rows->length <= tuning->thread_row_along && rows->length % rows->pack;
}

static void shape_thread_rows(Draft *draft, const Rows *rows) {
    opgen_axis_tile *axes = draft->tile.axes;
    int most =
        (int)power_below(larger(tuned(draft->plan)->most_row_bytes / rows->read / rows->length, 1));
    if (rows->is_across) {
        axes[0].width = (int16_t)smaller(axes[0].width, most);
        axes[next_reduced(draft, 0)].steps = (int16_t)rows->length;
    } else {
        axes[0].width = (int16_t)draft->axes[0].extent;
        int to_align = rows->pack / opgen_width_for(rows->length, rows->pack);
        bool is_dense = lead_stride(draft, 1) == rows->length;
        axes[1].width = (int16_t)opgen_width_for(draft->axes[1].extent,
                                                 is_dense ? (int)smaller(to_align, most) : 1);
    }
    cover_the_rest(draft, rows, tuned(draft->plan)->tile_threads);
}

// ---- Loops --------------------------------------------------------------------------------------

static int axis_with_most_tiles(const Draft *draft, bool is_reduced, uint32_t sums) {
    int found = OPGEN_NO_AXIS;
    FOR_EACH_TILE_AXIS(a) {
        const Axis *axis = &draft->axes[a];
        if (axis->is_reduced == is_reduced && (!sums || opgen_all_fold_along(axis, sums)) &&
            (found < 0 || axis->clusters > draft->axes[found].clusters))
            found = a;
    }
    return found;
}

// So that all take about as many turns.
static void loop_along(Draft *draft, int a, int64_t clusters) {
    int64_t tiles = draft->axes[a].clusters, turns = divide_up(tiles, larger(clusters, 1));
    draft->axes[a].clusters = divide_up(tiles, turns);
    draft->tile.loop_axis = (int16_t)(turns > 1 ? a : OPGEN_NO_AXIS);
}

static int64_t blocks_beside(const Draft *draft, int a) {
    return clusters_of(draft) / draft->axes[a].clusters * cluster_of(&draft->tile);
}

// That a thread holds of the arrays which change from turn to turn of that loop, or of the others.
static int64_t count_held_bytes(const Draft *draft, int loop_axis, bool is_streamed) {
    const opgen_plan *plan = draft->plan;
    int64_t bytes = 0;
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (is_present(draft, arg) && (!is_written(plan->op, arg) || is_among(draft->folds, arg)) &&
            (draft->axes[loop_axis].strides[arg] != 0) == is_streamed)
            bytes += opgen_count_held(draft, arg) * (is_streamed ? size_of : total_size)(plan, arg);
    return bytes;
}

// A persistent grid, whose blocks keep their column sums in registers from row to row.
static void loop_over_rows(Draft *draft) {
    const opgen_tuning *tuning = tuned(draft->plan);
    uint32_t sums = column_sums(draft);
    int a = sums ? axis_with_most_tiles(draft, false, sums) : OPGEN_NO_AXIS;
    if (a == OPGEN_NO_AXIS)
        return;
    opgen_tile *tile = &draft->tile;
    int64_t streamed = count_held_bytes(draft, a, true), threads = round_up(threads_of(tile), WARP);
    bool prefetches = streamed <= tuning->prefetched_bytes;
    int64_t registers = ((streamed << prefetches) + count_held_bytes(draft, a, false)) / 4;
    registers = round_up(registers + tuning->spare_registers, 8);
    int64_t each = clamped(REGISTERS / threads / registers, 1, 1024 / threads);
    int64_t resident = each * processors(draft->plan);
    loop_along(draft, a,
               (cluster_of(tile) > 1 ? resident * 7 / 8 : resident) / blocks_beside(draft, a));
    if (tile->loop_axis == OPGEN_NO_AXIS)
        return;
    tile->min_blocks = (int16_t)each;
    tile->prefetches = prefetches;
    tile->lookahead = !prefetches;
}

static void look_ahead(Draft *draft) {
    bool loops = draft->tile.loop_axis != OPGEN_NO_AXIS;
    draft->tile.prefetches = (int16_t)(loops && tuned(draft->plan)->prefetches_streams);
    draft->tile.lookahead = (int16_t)(loops * tuned(draft->plan)->stream_lookahead);
}

static int64_t splits_of(const Draft *draft) {
    int64_t splits = 1;
    FOR_EACH_TILE_AXIS(a)
    splits *= draft->axes[a].is_folded ? draft->axes[a].clusters : 1;
    return splits;
}

// So many blocks share each row, in clusters of up to so many.
static void split_rows(Draft *draft, int64_t blocks, int cluster) {
    int a = axis_with_most_tiles(draft, true, 0);
    int64_t others = 1;
    FOR_EACH_TILE_AXIS(other)
    others *= other != a && draft->axes[other].is_reduced ? draft->axes[other].clusters : 1;
    blocks = clamped(blocks / others, 1, draft->axes[a].clusters);
    bool fills_one = blocks == draft->axes[a].clusters && blocks <= cluster;
    draft->tile.axes[a].cluster =
        (int16_t)smaller(fills_one ? power_above(blocks) : power_below(blocks), cluster);
    opgen_settle_axes(draft);
    loop_along(draft, a, fills_one ? 1 : blocks / draft->tile.axes[a].cluster);
    look_ahead(draft);
    if (splits_of(draft) > 1 && draft->needs.passes > 0)
        draft->tile.pass = 0;
}

// ---- MAP and REDUCE -----------------------------------------------------------------------------

const char *opgen_shape_reduce(Draft *draft) {
    const opgen_tuning *tuning = tuned(draft->plan);
    Rows rows = measure_rows(draft, tuning->stream_across_bytes, PACK_BYTES);
    if (fits_a_thread(draft, &rows))
        return shape_thread_rows(draft, &rows), NULL;
    int64_t wanted = processors(draft->plan) * tuning->stream_blocks;
    int64_t blocks = divide_up(wanted, divide_up(draft->size / rows.length, rows.count));
    int64_t tile_bytes = rows.length * rows.count * rows.read;
    bool is_one_cluster =
        blocks <= 2 * draft->largest_cluster ||
        tile_bytes <= (int64_t)draft->largest_cluster * tuning->clustered_block_bytes;
    blocks = smaller(blocks, divide_up(tile_bytes, tuning->least_block_bytes));
    blocks = tile_bytes <= tuning->least_shared_bytes ? 1 : blocks;
    blocks = is_one_cluster ? smaller(blocks, draft->largest_cluster) : blocks;
    int bytes = (int)smaller(power_above(divide_up(tile_bytes, blocks * tuning->stream_threads)),
                             tuning->stream_bytes);
    bytes = (int)larger(bytes,
                        (int64_t)elements_for(draft, rows.read, tuning->stream_bytes) * rows.read);
    opgen_cover_reduced(draft, rows.first, budget_of(&rows, tuning->stream_threads, bytes, bytes));
    cover_the_rest(draft, &rows, tuning->stream_threads);
    split_rows(draft, blocks, is_one_cluster ? draft->largest_cluster : 1);
    return NULL;
}

const char *opgen_shape_map(Draft *draft) {
    const opgen_plan *plan = draft->plan;
    if (next_reduced(draft, 0) < OPGEN_TILE_RANK)
        return opgen_shape_reduce(draft);
    ElementBytes bytes = opgen_element_bytes(draft);
    int pack = PACK_BYTES / bytes.widest, width = opgen_lead_width(draft, pack);
    bool is_large = draft->size * bytes.widest > tuned(plan)->small_map_bytes;
    if (is_large && !draft->folds && plan->layout && plan->layout->transposed)
        return "an input is transposed, and goes through shared memory";
    if (is_large && !draft->folds && 2 * width < pack)
        return "its rows do not start at packs, and are realigned";
    bool is_tiny = draft->size < tuned(plan)->tiny_map;
    draft->tile.axes[0].width = (int16_t)smaller(width, is_tiny ? larger(pack / 2, 1) : pack);
    opgen_cover_kept(draft, tuned(plan)->map_threads,
                     elements_for(draft, bytes.read, tuned(plan)->thread_bytes));
    opgen_settle_axes(draft);
    return NULL;
}

// ---- ROW. Nothing along a row may depend on the other rows. -------------------------------------

static bool cover_in_cluster(Draft *draft, const Rows *rows, Budget budget, int most_blocks) {
    if (opgen_cover_reduced(draft, rows->first, budget) > most_blocks)
        return false;
    FOR_EACH_TILE_AXIS(a)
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

// Such an array is best served by a warp that spans many rows.
static bool has_transposed_array(const Draft *draft, const Rows *rows) {
    bool has_one = false;
    for (int arg = 0; !rows->is_across && arg < draft->plan->op->arg_count; arg++)
        has_one |= is_present(draft, arg) &&
                   has_extent(draft->plan->op, arg, OPGEN_EXTENT_ELEMENT) &&
                   magnitude(draft->axes[0].strides[arg]) * size_of(draft->plan, arg) >= SECTOR;
    return has_one;
}

// That each thread should hold of a row.
static int64_t wanted_elements(const Draft *draft, const Rows *rows) {
    const opgen_tuning *tuning = tuned(draft->plan);
    bool is_gradient = draft->plan->op->gradients;
    int64_t packs = divide_up(rows->length * rows->count, rows->pack);
    int64_t threads = is_gradient ? tuning->gradient_row_threads : tuning->row_threads;
    int64_t least = has_transposed_array(draft, rows)                      ? 4
                    : packs <= (is_gradient ? 2 : tuning->short_row_packs) ? 1
                    : packs <= tuning->warp_row_packs                      ? larger(packs / WARP, 2)
                                                                           : 2;
    return larger(least, divide_up(packs, threads)) * rows->pack;
}

// In one block if it fits, and else in a cluster of the smallest blocks that will do.
static bool cover_resident(Draft *draft, const Rows *rows) {
    const opgen_tuning *tuning = tuned(draft->plan);
    int sums = count_sum_bytes(draft) / 2, scale = draft->plan->op->gradients ? 2 : 1;
    int most = tuning->most_row_bytes, threads = tuning->clustered_threads;
    Rows held = *rows;
    held.read += sums;
    int in_block = (int)larger(2 * most, tuning->least_most_packs * rows->pack * held.read);
    int wanted = (int)smaller(wanted_elements(draft, rows) * held.read, in_block);
    int64_t block_bytes = rows->length * rows->count * rows->read;
    if ((block_bytes <= scale * tuning->row_block_bytes || draft->largest_cluster == 1) &&
        cover_in_cluster(draft, rows, budget_of(&held, tuning->most_row_threads, wanted, in_block),
                         1))
        return true;
    most = scale > 1 && !rows->is_across ? tuning->gradient_clustered_bytes : most;
    for (int bytes = sums ? tuning->most_row_bytes : tuning->clustered_bytes; threads <= 512;) {
        if (cover_in_cluster(draft, rows, budget_of(&held, threads, bytes, bytes),
                             draft->largest_cluster))
            return true;
        *(bytes < most ? &bytes : &threads) *= 2;
    }
    return false;
}

// A small call deals each of a warp's steps to another warp, which changes no result.
static void spread_steps(Draft *draft, const Rows *rows) {
    opgen_axis_tile *axis = &draft->tile.axes[0];
    int threads = axis->threads * axis->steps;
    if (rows->is_across || draft->axes[0].extent != rows->length || axis->width < rows->pack ||
        axis->threads > WARP || axis->cluster > 1 || threads % WARP != 0 || axis->steps == 1 ||
        draft->size / axis->width > processors(draft->plan) * tuned(draft->plan)->spread_threads)
        return;
    draft->tile.spread = axis->steps;
    axis->threads = (int16_t)threads;
    axis->steps = 1;
}

static void clear_tile(Draft *draft) {
    FOR_EACH_TILE_AXIS(a)
    draft->tile.axes[a] = (opgen_axis_tile){1, 1, 1, 1, .is_folded = draft->axes[a].is_folded};
}

// Where rows lie across, a narrower tile holds longer ones.
static bool cover_narrowing(Draft *draft, Rows *rows) {
    const opgen_tuning *tuning = tuned(draft->plan);
    for (int bytes = tuning->row_across_bytes / 2; !cover_resident(draft, rows); bytes /= 2) {
        if (!rows->is_across || rows->first || draft->plan->op->gradients ||
            bytes < tuning->least_across_bytes)
            return false;
        clear_tile(draft);
        *rows = measure_rows(draft, bytes, tuning->row_across_width);
    }
    return true;
}

static int count_along(const opgen_tile *tile) {
    int count = 1;
    FOR_EACH_TILE_AXIS(a)
    count *= tile->axes[a].is_folded ? tile->axes[a].width * tile->axes[a].steps : 1;
    return count;
}

// Each block of the next launch reads all of a row's states, so there must not be too many.
static void shape_streamed_rows(Draft *draft) {
    const opgen_tuning *tuning = tuned(draft->plan);
    clear_tile(draft);
    Rows rows = measure_rows(draft, tuning->long_rows_across_bytes, tuning->long_rows_width);
    int bytes = tuning->long_rows_bytes;
    opgen_cover_reduced(draft, rows.first, budget_of(&rows, tuning->stream_threads, bytes, bytes));
    cover_the_rest(draft, &rows, tuning->stream_threads);
    int64_t run = rows.is_across ? lead_stride(draft, next_reduced(draft, rows.first)) : 1;
    int64_t beside = rows.is_across ? divide_up(run, (int64_t)rows.threads * rows.held) : 1;
    int64_t blocks =
        draft->plan->op->gradients ? tuning->long_gradient_blocks : tuning->long_rows_blocks;
    blocks = clamped(blocks / beside, 1, rows.first ? tuning->most_interleaved_splits : blocks);
    blocks = smaller(blocks, rows.length / tuning->least_split + 1);
    int cluster =
        (int)smaller(rows.is_across ? tuning->long_rows_cluster : 1, draft->largest_cluster);
    split_rows(draft, blocks, cluster);
    if (column_sums(draft) && draft->needs.passes > 0)
        draft->tile.pass = 0;
}

const char *opgen_shape_row(Draft *draft) {
    const opgen_tuning *tuning = tuned(draft->plan);
    Rows rows = measure_rows(draft, tuning->row_across_bytes, tuning->row_across_width);
    if (tuning->realigns_rows && !draft->folds && !rows.is_across && rows.held == 1 &&
        rows.pack > 1 && rows.length >= tuning->longest_narrow_row)
        return "its rows do not start at packs, and are realigned";
    if (fits_a_thread(draft, &rows)) {
        shape_thread_rows(draft, &rows);
    } else if (draft->needs.passes == 0) {
        int bytes = tuning->thread_bytes;
        opgen_cover_reduced(draft, rows.first,
                            budget_of(&rows, tuning->stream_threads, bytes, bytes));
        cover_the_rest(draft, &rows, tuning->tile_threads);
    } else if (cover_narrowing(draft, &rows)) {
        spread_steps(draft, &rows);
        cover_the_rest(draft, &rows,
                       column_sums(draft) ? tuning->summing_threads : tuning->tile_threads);
    } else {
        return shape_streamed_rows(draft), NULL;
    }
    int kept = draft->plan->op->gradients ? tuning->kept_gradient_elements : tuning->kept_elements;
    draft->tile.recomputes = (int16_t)(count_along(&draft->tile) * rows.width > kept);
    draft->tile.min_blocks =
        (int16_t)(cluster_of(&draft->tile) > 1 && draft->plan->op->gradients &&
                          tuning->resident_threads
                      ? larger(tuning->resident_threads / threads_of(&draft->tile), 1)
                      : 0);
    loop_over_rows(draft);
    return NULL;
}

static bool writes_elements(const opgen_op *op) {
    return output_with(op, OPGEN_EXTENT_ELEMENT) >= 0 || output_with(op, OPGEN_EXTENT_COLUMN) >= 0;
}

// It has the same threads, and so adds up the splits as the passes did.
void opgen_shape_last_launch(Draft *draft) {
    opgen_tile *tile = &draft->tile;
    int a = tile->loop_axis;
    int64_t blocks = a == OPGEN_NO_AXIS ? 0 : draft->axes[a].clusters * tile->axes[a].cluster;
    FOR_EACH_TILE_AXIS(each)
    tile->axes[each].cluster = 1;
    tile->loop_axis = OPGEN_NO_AXIS;
    tile->prefetches = false;
    tile->lookahead = 0;
    opgen_settle_axes(draft);
    if (!writes_elements(draft->plan->op)) {
        FOR_EACH_TILE_AXIS(each)
        draft->axes[each].clusters = draft->axes[each].is_folded ? 1 : draft->axes[each].clusters;
    } else if (column_sums(draft)) {
        loop_over_rows(draft);
    } else if (a != OPGEN_NO_AXIS) {
        loop_along(draft, a, blocks);
        look_ahead(draft);
    }
}

// ---- SCAN ---------------------------------------------------------------------------------------

const char *opgen_shape_scan(Draft *draft) {
    const opgen_tuning *tuning = tuned(draft->plan);
    Rows rows = measure_rows(draft, tuning->scan_across_bytes, tuning->scan_width);
    int a = next_reduced(draft, 0);
    opgen_axis_tile *axis = &draft->tile.axes[a];
    int run = (int)larger(tuning->scan_elements / rows.width, 1);
    if (rows.is_across || axis->width < 4)
        axis->width = (int16_t)smaller(run, power_above(rows.length));
    else if (rows.length % run == 0 && rows.length >= 1024)
        axis->width =
            (int16_t)larger(rows.length > tuning->short_scan ? run : run / 2, axis->width);
    int64_t most = power_below(larger(tuning->scan_threads / rows.threads, 1));
    axis->threads = (int16_t)smaller(power_above(divide_up(rows.length, axis->width)), most);
    int least = threads_of(&draft->tile) * rows.threads;
    opgen_cover_kept(draft, (int)larger(tuning->tile_threads, least), 1);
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
    loop_along(draft, a, 1);
    draft->tile.prefetches = (int16_t)(draft->tile.loop_axis >= 0);
    draft->tile.runs_back = (int16_t)(draft->needs.is_reverse && draft->tile.prefetches);
    return NULL;
}
