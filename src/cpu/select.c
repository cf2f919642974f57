// The driver of a SELECT. Each thread has a stretch of the tiles. It first counts what is kept
// there, which tells the next where to store.
#include "../plan/planner.h"
#include "threads.h"
#include "tiles.h"

enum { MOST_MARKS = 1 << 11 }; // of a tile

typedef struct {
    const opgen_plan *plan;
    const opgen_mapper *marker;
    opgen_loop store;
    int count_column;
    Arrays inputs;
    Tiling tiling;
    Shape shape;
    int64_t tiles, parts;
    int64_t *counts; // for each part: how many it keeps, and later how many those before it do
    bool stores;
} Work;

static int count_marks(const uint8_t *marks, int size) {
    int count = 0;
    for (int k = 0; k < size; k++)
        count += marks[k];
    return count;
}

// With no branch to guess wrong.
static int store_marked(const Work *work, opgen_sheet *sheet, const uint8_t *marks, int size) {
    uint16_t kept[MOST_MARKS];
    int count = 0;
#pragma GCC unroll 8
    for (int k = 0; k < size; k++) {
        kept[count] = (uint16_t)k;
        count += marks[k];
    }
    sheet->own = kept;
    sheet->steps = count;
    work->store(sheet);
    sheet->own = NULL;
    return count;
}

static void take_part(Workspace space, const Work *work, int64_t part) {
    Stage stage;
    opgen_set_stage(&space, &stage, &work->inputs, work->shape);
    _Alignas(64) uint8_t marks[MOST_MARKS];
    opgen_sheet sheet = {.plan = work->plan, .first_row = work->stores ? work->counts[part] : 0};
    sheet.at[work->count_column] = marks;
    int64_t end = opgen_start_of_part(work->tiles, work->parts, part + 1);
    for (int64_t next = opgen_start_of_part(work->tiles, work->parts, part); next < end; next++) {
        Tile tile;
        opgen_find_tile(&tile, &work->tiling, &work->inputs, next);
        opgen_fetch(&stage, &tile.corner, tile.width, tile.height, &sheet, sheet.next_block);
        int size = (int)(tile.width * tile.height);
        opgen_run_mapper(work->marker, &sheet, size);
        sheet.first_row +=
            work->stores ? store_marked(work, &sheet, marks, size) : count_marks(marks, size);
    }
    work->counts[part] = sheet.first_row;
}

static void take_parts(Workspace space, const void *context, int64_t begin, int64_t end) {
    for (int64_t part = begin; part < end; part++)
        take_part(space, context, part);
}

static void select_all(Workspace space, const void *context) {
    Work work = *(const Work *)context;
    int64_t counts[work.parts], cost = work.plan->n / work.parts;
    work.counts = counts;
    opgen_spread(space, work.parts - 1, cost, take_parts, &work);
    for (int64_t part = 0, before = 0; part < work.parts; part++) {
        int64_t own = part + 1 < work.parts ? counts[part] : 0;
        counts[part] = before;
        before += own;
    }
    work.stores = true;
    opgen_spread(space, work.parts, cost, take_parts, &work);
    *(int64_t *)work.plan->operands[work.count_column].data = counts[work.parts - 1];
}

// A tile is a stretch of one row, or whole rows end to end, and so keeps the elements' order.
static void cut_tiles(Work *work, const opgen_layout *layout) {
    const opgen_axes *axes = &layout->kept;
    int down = axes->rank > 1 ? 1 : -1;
    int64_t extent = larger(axes->extent[0], 1);
    work->shape = (Shape){FORM_FLAT, axes->stride[0], axes->stride[axes->rank > 1], extent};
    int64_t room = smaller(opgen_room_for(&work->inputs, work->shape), MOST_MARKS);
    int64_t height = down < 0 ? 1 : larger(room / extent, 1);
    if (height == 1)
        work->shape.form = FORM_ROWS;
    work->tiling = (Tiling){axes, layout->first_position, 0, down, smaller(extent, room), height};
    work->tiles = opgen_count_tiles(&work->tiling);
}

opgen_status opgen_cpu_select(const opgen_plan *plan, const opgen_mapper *marker,
                              opgen_loop store) {
    opgen_layout room;
    Work work = {plan, marker, store, output_with(plan->op, OPGEN_EXTENT_SINGLE),
                 .parts = opgen_parts_for(plan->n)};
    opgen_list_elements(&work.inputs, plan);
    cut_tiles(&work, opgen_layout_of(plan, &room));
    return opgen_guarded(plan, 0, select_all, &work);
}
