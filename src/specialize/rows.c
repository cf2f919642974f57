// How a call's rows lie in memory, and the tile for those that one thread holds.
#include "draft.h"

// As in a group of a channels-last image: a few neighbours, and then a gap for other rows'.
static bool is_interleaved(const Draft *draft, int widest) {
    int second = next_reduced(draft, 1);
    int64_t extent = draft->axes[0].extent;
    return second < OPGEN_TILE_RANK && extent * widest < 2 * SECTOR &&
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

Rows opgen_measure_rows(Draft *draft, int across_bytes, int across_width) {
    ElementBytes bytes = opgen_element_bytes(draft);
    Rows rows = {PACK_BYTES / bytes.widest, bytes.read, 0, 1, 1, 1, 1, false, 1};
    FOR_EACH_TILE_AXIS (a)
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

Budget opgen_budget_of(const Rows *rows, int threads, int bytes, int most_bytes) {
    return (Budget){(int)power_below(larger(threads / rows->threads, 1)), steps_for(rows, bytes),
                    steps_for(rows, most_bytes)};
}

static int64_t wave_of(const Draft *draft) {
    return processors(draft->plan) * tuned(draft->plan)->wave_threads;
}

// A small call spreads thinly, and a large one needs each thread to have more loads in flight.
int opgen_elements_for(const Draft *draft, int read, int most_bytes) {
    return (int)power_below(clamped(draft->size / wave_of(draft), 1, larger(most_bytes / read, 1)));
}

void opgen_cover_the_rest(Draft *draft, const Rows *rows, int threads, int bytes) {
    int least = threads_of(&draft->tile) / draft->tile.axes[0].threads * rows->threads;
    opgen_cover_kept(draft, (int)larger(threads, rows->is_across ? least : 1),
                     opgen_elements_for(draft, rows->read, bytes));
    opgen_settle_axes(draft);
}

// ---- Rows that one thread holds -----------------------------------------------------------------

bool opgen_fits_a_thread(const Draft *draft, const Rows *rows) {
    const opgen_tuning *tuning = tuned(draft->plan);
    if (next_reduced(draft, next_reduced(draft, 0) + 1) < OPGEN_TILE_RANK)
        return false;
    return rows->is_across ? rows->length <= tuning->thread_row_across
                           : rows->length <= tuning->thread_row_along && rows->length % rows->pack;
}

void opgen_shape_thread_rows(Draft *draft, const Rows *rows) {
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
    opgen_cover_the_rest(draft, rows, tuned(draft->plan)->tile_threads,
                         tuned(draft->plan)->thread_bytes);
}
