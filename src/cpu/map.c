// The driver of a MAP or a SCATTER. A tile's rows go to the loop one by one, as far as they have
// whole vectors. The columns that remain are put end to end, and so make vectors too.
#include "bins.h"
#include "threads.h"
#include "tiles.h"

enum {
    SHORT_ROW = 128,    // below this, all of a row is such a remainder
    TURNED_BYTES = 128, // that a tile takes of each row of a transposed input
    SMALL_TILE = 256,
    BEYOND_CACHE = 1 << 20,
    AHEAD = 2048, // bytes, from a vector to what the cache is asked for
};

typedef struct {
    const opgen_plan *plan;
    const opgen_mapper *mapper;
    Arrays arrays;
    Tiling tiling;
    Shape rows, rest;
    int64_t whole_mask; // of a tile's width
    int64_t tiles, parts;
    Bins bins;
    char *scratch; // for every part's bins, unless those are in its workspace
} Work;

static void map_rows(const Work *work, Stage *stage, opgen_sheet *sheet, const Tile *tile,
                     int64_t width) {
    opgen_fetch(stage, &tile->corner, width, tile->height, sheet, sheet->next_block);
    for (int64_t row = 0; row < tile->height; row++) {
        if (row > 0)
            FOR_EACH_ARRAY (array, &work->arrays)
                sheet->at[array->column] = (char *)sheet->at[array->column] +
                                           sheet->next_block[array->column] * staged_size(array);
        opgen_run_mapper(work->mapper, sheet, width);
    }
    opgen_deliver(stage);
}

static void map_rest(const Work *work, Stage *stage, opgen_sheet *sheet, Tile *tile, int64_t done) {
    int64_t width = tile->width - done;
    move_place(&tile->corner, &tile->corner, &work->arrays, work->rest.across, done);
    opgen_fetch(stage, &tile->corner, width, tile->height, sheet, sheet->next_block);
    opgen_run_mapper(work->mapper, sheet, width * tile->height);
    opgen_deliver(stage);
}

// Beyond a short row may lie what nobody wants, so the cache is asked for a later row.
static int64_t look_ahead(const Work *work, const Stage *rows, const Array *array) {
    int64_t ahead = AHEAD / array->size, width = work->tiling.axes->extent[0];
    if (rows->buffers[array->column].ready || !work->whole_mask)
        return 0;
    return work->tiling.down < 0 || width >= 8 * ahead
               ? ahead
               : work->rows.down[array->column] * divide_up(ahead, width);
}

static void map_tiles(Workspace space, const Work *work, int64_t begin, int64_t end, char *bins) {
    const opgen_mapper *mapper = work->mapper;
    Stage rows, rest;
    opgen_set_stage(&space, &rows, &work->arrays, work->rows);
    opgen_set_stage(&space, &rest, &work->arrays, work->rest);
    opgen_sheet sheet;
    sheet.plan = work->plan;
    sheet.is_far = work->plan->n >= BEYOND_CACHE;
    FOR_EACH_ARRAY (array, &work->arrays)
        sheet.ahead[array->column] = look_ahead(work, &rows, array);
    if (mapper->close)
        opgen_open_bins(&work->bins, bins, &sheet);
    for (int64_t number = begin; number < end; number++) {
        Tile tile;
        opgen_find_tile(&tile, &work->tiling, &work->arrays, number);
        int64_t whole = tile.width & work->whole_mask;
        if (whole > 0)
            map_rows(work, &rows, &sheet, &tile, whole);
        if (whole < tile.width)
            map_rest(work, &rest, &sheet, &tile, whole);
    }
    if (mapper->close)
        mapper->close(&sheet);
}

static int second_axis(const opgen_layout *layout) {
    const opgen_axes *axes = &layout->kept;
    if (axes->rank == 1)
        return -1;
    return axes->extent[0] * axes->extent[1] < SMALL_TILE ? opgen_longest_axis(axes, 1) : 1;
}

// Enough of a transposed input to use the cache lines that it reads.
static int64_t least_height(const Work *work, const opgen_layout *layout) {
    int64_t height = 1;
    FOR_EACH_ARRAY (array, &work->arrays)
        if (array->column != OPGEN_POSITION && layout->transposed >> array->column & 1)
            height = larger(height, TURNED_BYTES / array->size);
    return smaller(height, layout->kept.extent[work->tiling.down]);
}

static void cut_rows(Work *work, const opgen_layout *layout) {
    Tiling *tiling = &work->tiling;
    int64_t extent = layout->kept.extent[0], lanes = work->mapper->lanes;
    int64_t room = opgen_room_for(&work->arrays, work->rows);
    work->rest.flat_width = extent;
    if (extent < SHORT_ROW && extent <= opgen_room_for(&work->arrays, work->rest)) {
        work->whole_mask = 0;
        tiling->width = extent;
        tiling->height = opgen_room_for(&work->arrays, work->rest) / extent;
        tiling->height &= tiling->height >= lanes ? -lanes : -1;
        return;
    }
    work->whole_mask = -lanes;
    work->rest.flat_width = extent & (lanes - 1);
    tiling->width = smaller(extent, larger(room / least_height(work, layout) & -lanes, lanes));
    tiling->height =
        smaller(room / larger(tiling->width & -lanes, lanes),
                opgen_room_for(&work->arrays, work->rest) / larger(work->rest.flat_width, 1));
}

// So that the threads' shares differ by little.
static void shrink_tiles(Work *work, const opgen_layout *layout) {
    Tiling *tiling = &work->tiling;
    int64_t parts = opgen_parts_for(work->plan->n), most = work->plan->n / (8 * parts);
    if (parts == 1)
        return;
    if (tiling->down >= 0)
        tiling->height =
            smaller(tiling->height, larger(most / tiling->width, least_height(work, layout)));
    if (work->whole_mask)
        tiling->width = smaller(tiling->width, divide_up(most, 64) * 64);
}

static void map_parts(Workspace space, const void *context, int64_t begin, int64_t end) {
    const Work *work = context;
    char *bins =
        work->scratch ? work->scratch + begin * work->bins.bytes : take(&space, work->bins.bytes);
    map_tiles(space, work, opgen_start_of_part(work->tiles, work->parts, begin),
              opgen_start_of_part(work->tiles, work->parts, end), bins);
}

static void map_all(Workspace space, const void *context) {
    const Work *work = context;
    opgen_spread(space, work->parts, divide_up(work->plan->n, work->parts), map_parts, work);
}

static opgen_status with_bins(const void *context, void *scratch) {
    Work *work = (Work *)context;
    work->scratch = scratch;
    return opgen_guarded(work->plan, 0, map_all, work);
}

static opgen_status run(Work *work) {
    const opgen_plan *plan = work->plan;
    work->tiles = opgen_count_tiles(&work->tiling);
    work->parts = smaller(opgen_parts_for(plan->n), work->tiles);
    work->bins.bytes = 0;
    if (work->mapper->close)
        opgen_size_bins(&work->bins, plan, work->parts, work->mapper->bins_may_grow);
    if (work->bins.bytes <= FEW_BINS_BYTES)
        return with_bins(work, NULL);
    return opgen_with_scratch(plan->queue, plan->op->name, work->parts * work->bins.bytes,
                              with_bins, work);
}

opgen_status opgen_cpu_map(const opgen_plan *plan, const opgen_mapper *mapper) {
    opgen_layout room;
    const opgen_layout *layout = opgen_layout_of(plan, &room);
    Work work;
    work.plan = plan;
    work.mapper = mapper;
    opgen_list_elements(&work.arrays, plan);
    int down = second_axis(layout);
    const int64_t *strides = down < 0 ? opgen_no_strides : layout->kept.stride[down];
    work.rows = (Shape){FORM_ROWS, layout->kept.stride[0], strides, 0};
    work.rest = (Shape){FORM_FLAT, layout->kept.stride[0], strides, 0};
    work.tiling = (Tiling){&layout->kept, layout->first_position, 0, down, 0, 1};
    work.whole_mask = -1;
    if (down < 0)
        work.tiling.width = opgen_room_for(&work.arrays, work.rows);
    else
        cut_rows(&work, layout);
    shrink_tiles(&work, layout);
    return run(&work);
}
