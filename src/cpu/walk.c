#include "walk.h"

#include "threads.h"

#include <stdlib.h>
#include <string.h>

enum {
    GROUP_BYTES = 4 << 10, // of the states of a walk
    AHEAD_ALONG = 4096,    // bytes, from a step to what the cache is asked for
    AHEAD_ACROSS = 512,
    BAND = 32, // rows of wide columns that are read side by side, as a prefetcher can follow
};

static Shape shape_of(const Route *route, Form form) {
    const int64_t *next_element = route->folded->stride[0];
    return route->is_along ? (Shape){form, next_element, route->next_result, 0}
                           : (Shape){form, route->next_result, next_element, 0};
}

static bool results_are_contiguous(const Route *route) {
    FOR_EACH_ARRAY (array, route->arrays)
        if (array->column != OPGEN_POSITION && (uint64_t)route->next_result[array->column] > 1)
            return false;
    return true;
}

int64_t opgen_gaps(const Arrays *arrays, const int64_t *strides) {
    int64_t gaps = 0;
    FOR_EACH_ARRAY (array, arrays)
        if (array->column != OPGEN_POSITION)
            gaps += smaller(larger(llabs(strides[array->column]), 1), 64);
    return gaps;
}

int opgen_result_axis(const opgen_axes *kept) {
    return kept->extent[0] >= OPGEN_LANES / 4 ? 0 : opgen_longest_axis(kept, 0);
}

static int64_t leaf_of(const Route *route) {
    return route->is_along ? LEAF_STEPS * OPGEN_LANES : LEAF_STEPS;
}

// Across, as if the group were full, so that a result's tree does not depend on its group.
static int64_t piece_length(const Route *route, size_t block_bytes) {
    int64_t leaf = leaf_of(route), bytes = larger(GROUP_BYTES, (int64_t)block_bytes);
    int64_t most =
        smaller(PIECES_BYTES / (route->is_along ? (int64_t)block_bytes : bytes), MOST_PIECES);
    return larger(divide_up(route->folded->size, most * leaf) * leaf,
                  route->is_along ? PART_SIZE / 2 : leaf);
}

static int64_t group_along(const Route *route, size_t block_bytes) {
    int64_t size = larger(route->folded->size, 1), bytes = (int64_t)block_bytes;
    int64_t pieces = divide_up(size, piece_length(route, block_bytes));
    int64_t most =
        smaller(smaller(OPGEN_LANES, 4 * GROUP_BYTES / bytes), PIECES_BYTES / bytes / pieces);
    most = smaller(most,
                   opgen_room_for(route->arrays, shape_of(route, FORM_PADDED)) / OPGEN_LANES / 2);
    bool shares_lines = opgen_gaps(route->arrays, route->next_result) <
                        opgen_gaps(route->arrays, route->folded->stride[0]);
    int64_t enough = divide_up(route->group_elements, size);
    return larger(shares_lines ? most : smaller(most, enough), 1);
}

static int64_t group_across(const Route *route, size_t block_bytes) {
    int64_t room = opgen_room_for(route->arrays, shape_of(route, FORM_ROWS));
    int64_t height = smaller(larger(route->folded->extent[0], 1),
                             results_are_contiguous(route) ? BAND / 4 : LEAF_STEPS);
    int64_t blocks = smaller(GROUP_BYTES / (int64_t)block_bytes, room / height / OPGEN_LANES);
    return larger(blocks, 1) * OPGEN_LANES;
}

int64_t opgen_group_size(const Route *route, size_t block_bytes) {
    return (route->is_along ? group_along : group_across)(route, block_bytes);
}

// Long rows take turns, leaf by leaf, so what follows in one of them is not wanted next.
static int64_t look_ahead(const Walk *walk, const Array *array) {
    const Route *route = walk->route;
    if (walk->whole.buffers[array->column].ready)
        return 0;
    if (!route->is_along)
        return AHEAD_ACROSS / array->size;
    bool take_turns =
        route->folded->size > leaf_of(route) && route->folded->size * 4 <= route->group_elements;
    return take_turns && route->next_result[array->column] ? route->next_result[array->column]
                                                           : AHEAD_ALONG / array->size;
}

void opgen_set_walk(Walk *walk, const Route *route) {
    static const int64_t unused[OPGEN_LANES];
    walk->route = route;
    walk->sheet.plan = route->plan;
    walk->sheet.at[OPGEN_POSITION] = (void *)unused; // a ROW's loops read it, if only to drop it
    walk->sheet.next_block[OPGEN_POSITION] = walk->sheet.next_step[OPGEN_POSITION] = 0;
    walk->sheet.ahead[OPGEN_POSITION] = 0;
    opgen_set_stage(&walk->whole, route->arrays, shape_of(route, FORM_ROWS));
    opgen_set_stage(&walk->rest, route->arrays, shape_of(route, FORM_PADDED));
    FOR_EACH_ARRAY (array, route->arrays)
        walk->sheet.ahead[array->column] = look_ahead(walk, array);
}

void opgen_copy_walk(Walk *walk, const Walk *model) {
    opgen_set_walk(walk, model->route);
    walk->start = model->start;
    walk->results = model->results;
    walk->sheet = model->sheet;
}

// It goes back over elements that have been taken in or, in a short row, beyond them.
static void set_last_step(opgen_sheet *sheet, int64_t width) {
    int count = (int)(width % OPGEN_LANES), back = width > OPGEN_LANES ? OPGEN_LANES - count : 0;
    sheet->steps--;
    sheet->last.offset = -back;
    sheet->last.first = back;
    sheet->last.end = back + count;
}

// A rectangle that is narrower than the lanes is padded.
static void show(Walk *walk, const Place *corner, int64_t width, int64_t height,
                 const Visit *visit) {
    opgen_sheet *sheet = &walk->sheet;
    bool is_along = walk->route->is_along;
    Stage *stage = width < OPGEN_LANES ? &walk->rest : &walk->whole;
    opgen_fetch(stage, corner, width, height, sheet->at,
                is_along ? sheet->next_block : sheet->next_step);
    FOR_EACH_ARRAY (array, stage->arrays)
        (is_along ? sheet->next_step : sheet->next_block)[array->column] = OPGEN_LANES;
    sheet->blocks = is_along ? height : divide_up(width, OPGEN_LANES);
    sheet->steps = is_along ? divide_up(width, OPGEN_LANES) : height;
    sheet->last.first = sheet->last.end = 0;
    if (is_along && !visit->delivers && width % OPGEN_LANES)
        set_last_step(sheet, width);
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
    else if (visit->delivers && count > OPGEN_LANES)
        count &= -OPGEN_LANES;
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

void opgen_fold_range(Walk *walk, const opgen_folder *folder, int64_t begin, int64_t end,
                      void *states) {
    int64_t blocks = blocks_of(walk), leaf = leaf_of(walk->route);
    if (end - begin <= leaf) {
        if (begin == end)
            folder->clear(walk->route->plan, states, blocks);
        opgen_sweep(walk, begin, end,
                    &(Visit){folder->fold, folder->block_bytes, states, NULL, false});
        return;
    }
    int64_t length = part_length(end - begin, leaf);
    STATES(later, folder, blocks);
    opgen_fold_range(walk, folder, begin, begin + length, states);
    while ((begin += length) < end) {
        opgen_fold_range(walk, folder, begin, smaller(begin + length, end), later);
        folder->merge(walk->route->plan, states, later, blocks);
    }
}

// The top of the tree: pieces that threads can take.
typedef struct {
    Walk *walk;
    const opgen_folder *folder;
    int64_t length;
    size_t bytes;
    char *states;
} Pieces;

static void fold_piece(const Pieces *pieces, Walk *walk, int64_t piece) {
    int64_t begin = piece * pieces->length, size = walk->route->folded->size;
    opgen_fold_range(walk, pieces->folder, begin, smaller(begin + pieces->length, size),
                     pieces->states + piece * pieces->bytes);
}

static void fold_pieces(const void *context, int64_t begin, int64_t end) {
    const Pieces *pieces = context;
    Walk walk;
    opgen_copy_walk(&walk, pieces->walk);
    for (int64_t piece = begin; piece < end; piece++)
        fold_piece(pieces, &walk, piece);
}

bool opgen_should_share(int64_t groups, int64_t elements) {
    int64_t threads = opgen_thread_count();
    return threads > 1 && groups < 2 * threads &&
           groups < smaller(elements / PART_SIZE, MOST_PIECES / 2);
}

void opgen_fold(Walk *walk, const opgen_folder *folder, bool is_shared, void *states) {
    int64_t size = walk->route->folded->size,
            length = piece_length(walk->route, folder->block_bytes);
    int64_t count = divide_up(size, length), blocks = blocks_of(walk);
    if (count <= 1) {
        opgen_fold_range(walk, folder, 0, size, states);
        return;
    }
    STATES(all, folder, blocks * count);
    Pieces pieces = {walk, folder, length, folder->block_bytes * blocks, all};
    if (is_shared)
        opgen_spread(count, length * walk->results, fold_pieces, &pieces);
    else
        for (int64_t piece = 0; piece < count; piece++)
            fold_piece(&pieces, walk, piece);
    for (int64_t gap = 1; gap < count; gap *= 2)
        for (int64_t piece = 0; piece + gap < count; piece += 2 * gap)
            folder->merge(walk->route->plan, all + piece * pieces.bytes,
                          all + (piece + gap) * pieces.bytes, blocks);
    memcpy(states, all, pieces.bytes);
}
