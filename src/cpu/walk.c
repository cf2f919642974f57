#include "walk.h"

enum {
    AHEAD_ALONG = 4096, // bytes, from a step to what the cache is asked for
    AHEAD_ACROSS = 512,
    BAND = 32, // rows of wide columns that are read side by side, as a prefetcher can follow
};

// Long rows take turns, leaf by leaf, so what follows in one of them is not wanted next. What a ROW
// writes is asked for in its earlier passes, and what all rows share is there already.
static int64_t look_ahead(const Walk *walk, const Array *array) {
    const Route *route = walk->route;
    if (walk->whole.buffers[array->column].ready)
        return 0;
    if (!route->is_along)
        return AHEAD_ACROSS / array->size;
    if (array->is_written || (route->next_result[array->column] == 0 && route->group > 1))
        return 0;
    bool take_turns = route->folded->size > leaf_of(route) && route->group >= 4;
    return take_turns ? route->next_result[array->column] : AHEAD_ALONG / array->size;
}

void opgen_set_walk(Workspace *space, Walk *walk, const Route *route) {
    // A ROW's loops read the position, if only to drop it, and a last step may go back.
    static const int64_t unused[2 * OPGEN_LANES];
    walk->route = route;
    walk->sheet.plan = route->plan;
    walk->sheet.at[OPGEN_POSITION] = (void *)(unused + OPGEN_LANES);
    walk->sheet.next_block[OPGEN_POSITION] = walk->sheet.next_step[OPGEN_POSITION] = 0;
    walk->sheet.ahead[OPGEN_POSITION] = 0;
    opgen_set_stage(space, &walk->whole, route->arrays, shape_of(route, FORM_ROWS));
    opgen_set_stage(space, &walk->rest, route->arrays, shape_of(route, FORM_PADDED));
    FOR_EACH_ARRAY (array, route->arrays)
        walk->sheet.ahead[array->column] = look_ahead(walk, array);
}

void opgen_copy_walk(Workspace *space, Walk *walk, const Walk *model) {
    opgen_set_walk(space, walk, model->route);
    walk->start = model->start;
    walk->results = model->results;
    walk->sheet = model->sheet;
}

// It goes back over elements that have been taken in or, in a short row, beyond them.
static void set_last_step(opgen_sheet *sheet, int64_t width, int lanes) {
    int count = (int)(width & (lanes - 1)), back = width > lanes ? lanes - count : 0;
    sheet->steps--;
    sheet->last.offset = -back;
    sheet->last.first = back;
    sheet->last.end = back + count;
}

static int lanes_of(const Visit *visit) {
    return visit->short_step ? visit->short_step : OPGEN_LANES;
}

// A rectangle that is narrower than the lanes is padded.
static void show(Walk *walk, const Place *corner, int64_t width, int64_t height,
                 const Visit *visit) {
    opgen_sheet *sheet = &walk->sheet;
    bool is_along = walk->route->is_along;
    int lanes = lanes_of(visit);
    Stage *stage = width < lanes ? &walk->rest : &walk->whole;
    opgen_fetch(stage, corner, width, height, sheet,
                is_along ? sheet->next_block : sheet->next_step);
    FOR_EACH_ARRAY (array, stage->arrays)
        (is_along ? sheet->next_step : sheet->next_block)[array->column] = lanes;
    sheet->blocks = is_along ? height : divide_up(width, OPGEN_LANES);
    sheet->steps = is_along ? divide_up(width, lanes) : height;
    sheet->last.offset = sheet->last.first = sheet->last.end = 0;
    if (is_along && width & (lanes - 1) && (!visit->delivers || width > lanes))
        set_last_step(sheet, width, lanes);
    sheet->states = visit->states;
    sheet->before = visit->before;
    visit->loop(sheet);
    if (visit->delivers)
        opgen_deliver(stage);
}

// Each of these takes a start of a run of elements, and returns its length.

static int64_t step_along(Walk *walk, const Place *at, int64_t count, const Visit *visit) {
    int64_t room = walk->whole.is_used ? walk->whole.room / walk->results : count;
    if (count > room) // what remains is never short, or the last step would depend on the group
        count = smaller(room, count - OPGEN_LANES) & -OPGEN_LANES;
    else if (visit->delivers && !visit->may_repeat && count > lanes_of(visit))
        count &= -lanes_of(visit);
    show(walk, at, count, walk->results, visit);
    return count;
}

static int64_t step_across(Walk *walk, const Place *at, int64_t count, const Visit *visit) {
    int64_t whole = walk->results & -OPGEN_LANES;
    if (whole > 2 * OPGEN_LANES && !walk->whole.is_used)
        count = smaller(count, BAND);
    if (whole < walk->results)
        count = smaller(count, walk->rest.room / OPGEN_LANES);
    if (whole > 0 && walk->whole.is_used)
        count = smaller(count, walk->whole.room / whole);
    if (whole > 0)
        show(walk, at, whole, count, visit);
    if (whole < walk->results) {
        Place corner;
        move_place(&corner, at, walk->route->arrays, walk->route->next_result, whole);
        size_t skipped = whole / OPGEN_LANES * visit->block_bytes;
        Visit last = *visit;
        last.states = (char *)last.states + skipped;
        last.before = last.before ? (const char *)last.before + skipped : NULL;
        show(walk, &corner, walk->results - whole, count, &last);
    }
    return count;
}

static void locate(Place *place, const Place *start, const Route *route, int64_t index) {
    const opgen_axes *axes = route->folded;
    int last = axes->rank - 1;
    for (int axis = 0; axis < last; index /= axes->extent[axis++], start = place)
        move_place(place, start, route->arrays, axes->stride[axis], index % axes->extent[axis]);
    move_place(place, start, route->arrays, axes->stride[last], index);
}

void opgen_sweep(Walk *walk, int64_t begin, int64_t end, const Visit *visit) {
    const Route *route = walk->route;
    int64_t run = route->folded->extent[0];
    for (walk->sheet.is_fresh = true; begin < end; walk->sheet.is_fresh = false) {
        Place at;
        locate(&at, &walk->start, route, begin);
        int64_t count = smaller(end - begin, route->folded->rank > 1 ? run - begin % run : run);
        begin += (route->is_along ? step_along : step_across)(walk, &at, count, visit);
    }
}
