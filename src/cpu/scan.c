// The driver of a SCAN. The lanes are neighbouring lines or, where those are few, segments of one.
#include "threads.h"
#include "tree.h"

#include <string.h>

enum {
    FEW_LINES = 8, // too few to fill the lanes
    LEAST_SEGMENT = 8,
    // With fewer lines, the threads would get too few groups, or strips so narrow that they fight
    // over cache lines. Long lines are then cut up, which takes a second pass.
    MANY_ROWS = 128,
    MANY_COLUMNS = 2048,
    LONG_LINE = 1 << 14,
    PIECE_SIZE = 2 * PART_SIZE,
};

typedef struct {
    const opgen_scanner *scanner;
    Arrays arrays;
    Route route;
    Tiling tiling;
    bool is_in_segments, is_in_pieces;
} Work;

// `before` has the states ahead of `begin`, and `total` gets those of the range alone.
static void scan_range(Workspace space, Walk *walk, const opgen_scanner *scanner, int64_t begin,
                       int64_t end, const void *before, void *total) {
    const opgen_folder *folder = &scanner->folder;
    const opgen_plan *plan = walk->route->plan;
    int64_t blocks = blocks_of(walk);
    if (end - begin <= LEAF_STEPS) {
        folder->clear(plan, total, blocks);
        opgen_sweep(walk, begin, end,
                    &(Visit){scanner->scan, folder->block_bytes, total, before, .delivers = true});
        return;
    }
    int64_t length = part_length(end - begin, LEAF_STEPS);
    char *ahead = take_states(&space, folder, blocks);
    char *part = take_states(&space, folder, blocks);
    scan_range(space, walk, scanner, begin, begin + length, before, total);
    while ((begin += length) < end) {
        memcpy(ahead, before, blocks * folder->block_bytes);
        folder->merge(plan, ahead, total, blocks);
        scan_range(space, walk, scanner, begin, smaller(begin + length, end), ahead, part);
        folder->merge(plan, total, part, blocks);
    }
}

// Threads first fold these, and then scan each from what lies ahead of it.
typedef struct {
    const opgen_scanner *scanner;
    const Route *route;
    const Place *start;
    int64_t results;
    int64_t gap, length, end; // from each to the next; of each; and where they all end
    size_t bytes;
    char *states;
    bool scans;
} Pieces;

static void take_pieces(Workspace space, const void *context, int64_t begin, int64_t end) {
    const Pieces *pieces = context;
    const opgen_folder *folder = &pieces->scanner->folder;
    Walk walk;
    opgen_set_walk(&space, &walk, pieces->route);
    walk.start = *pieces->start;
    walk.results = pieces->results;
    char *total = take_states(&space, folder, blocks_of(&walk));
    for (int64_t piece = begin; piece < end; piece++) {
        int64_t first = piece * pieces->gap, last = smaller(first + pieces->length, pieces->end);
        char *states = pieces->states + piece * pieces->bytes;
        if (pieces->scans)
            scan_range(space, &walk, pieces->scanner, first, last, states, total);
        else
            opgen_fold_range(space, &walk, folder, first, last, states);
    }
}

static void spread_pieces(Workspace space, Pieces *pieces, int64_t count, bool scans) {
    pieces->scans = scans;
    opgen_spread(space, count, pieces->length * pieces->results, take_pieces, pieces);
}

static int64_t count_pieces(int64_t elements, size_t bytes) {
    return larger(
        smaller(smaller(elements / PIECE_SIZE, MOST_PIECES), PIECES_BYTES / (int64_t)bytes), 1);
}

static void scan_in_pieces(Workspace space, const Work *work, const Tile *tile) {
    const opgen_folder *folder = &work->scanner->folder;
    const opgen_plan *plan = work->route.plan;
    int64_t blocks = divide_up(tile->width, OPGEN_LANES), n = plan->n;
    size_t bytes = blocks * folder->block_bytes;
    int64_t length = divide_up(n, count_pieces(n * tile->width, bytes)),
            count = divide_up(n, length);
    char *states = take_states(&space, folder, blocks * (count + 1));
    Pieces pieces = {work->scanner, &work->route,   &tile->corner, tile->width, length, length, n,
                     bytes,         states + bytes, false};
    spread_pieces(space, &pieces, count - 1, false);
    folder->clear(plan, states, blocks);
    char *running = take_states(&space, folder, blocks);
    folder->clear(plan, running, blocks);
    for (int64_t piece = 1; piece < count; piece++) {
        folder->merge(plan, running, states + piece * bytes, blocks);
        memcpy(states + piece * bytes, running, bytes);
    }
    pieces.states = states;
    spread_pieces(space, &pieces, count, true);
}

// As much of a line, from `begin` on, as makes whole blocks of segments. Returns where that ends.
static int64_t scan_segments(Workspace space, const Work *work, const Tile *tile, int64_t begin,
                             void *carried) {
    const opgen_folder *folder = &work->scanner->folder;
    const int64_t *strides = work->route.folded->stride[0];
    int64_t left = work->route.plan->n - begin, count = count_pieces(left, folder->block_bytes);
    int64_t length = left / (count * OPGEN_LANES), gap = length * OPGEN_LANES;
    Place start, next_segment = {{0}};
    move_place(&start, &tile->corner, &work->arrays, strides, begin);
    move_place(&next_segment, &next_segment, &work->arrays, strides, length);
    Route route = work->route;
    route.next_result = next_segment.of;
    char *states = take_states(&space, folder, count);
    Pieces pieces = {work->scanner,       &route, &start, OPGEN_LANES, gap, length, left,
                     folder->block_bytes, states, false};
    spread_pieces(space, &pieces, count, false);
    work->scanner->carry(route.plan, states, count, carried);
    spread_pieces(space, &pieces, count, true);
    return begin + count * gap;
}

static void scan_groups(Workspace space, const void *context, int64_t begin, int64_t end) {
    const Work *work = context;
    const opgen_folder *folder = &work->scanner->folder;
    int64_t n = work->route.plan->n, blocks = divide_up(work->tiling.width, OPGEN_LANES);
    char *before = take_states(&space, folder, blocks);
    char *total = take_states(&space, folder, blocks);
    Walk walk;
    opgen_set_walk(&space, &walk, &work->route);
    for (int64_t number = begin; number < end; number++) {
        Tile tile;
        opgen_find_tile(&tile, &work->tiling, &work->arrays, number);
        folder->clear(work->route.plan, before, blocks);
        int64_t done = 0;
        while (work->is_in_segments && n - done >= LEAST_SEGMENT * OPGEN_LANES)
            done = scan_segments(space, work, &tile, done, before);
        place_walk(&walk, &tile);
        scan_range(space, &walk, work->scanner, done, n, before, total);
    }
}

static void scan_all(Workspace space, const void *context) {
    const Work *work = context;
    const opgen_plan *plan = work->route.plan;
    int64_t groups = opgen_count_tiles(&work->tiling);
    if (work->is_in_pieces) {
        for (int64_t number = 0; number < groups; number++) {
            Tile tile;
            opgen_find_tile(&tile, &work->tiling, &work->arrays, number);
            scan_in_pieces(space, work, &tile);
        }
    } else if (work->is_in_segments && groups < opgen_parts_for(plan->n)) {
        scan_groups(space, work, 0, groups);
    } else {
        opgen_spread(space, groups, work->tiling.width * plan->n, scan_groups, work);
    }
}

static void choose_groups(Work *work, const opgen_axes *kept, int axis) {
    Route *route = &work->route;
    int64_t n = route->plan->n, lines = kept->extent[axis];
    int64_t most = smaller(opgen_largest_group(route, work->scanner->folder.block_bytes), lines);
    bool are_rows = opgen_compare_gaps(route) < 0;
    work->is_in_segments =
        n >= LEAST_SEGMENT * OPGEN_LANES &&
        (lines < FEW_LINES || (are_rows && kept->size < MANY_ROWS && n >= LONG_LINE));
    work->is_in_pieces = !work->is_in_segments && !are_rows && kept->size < MANY_COLUMNS &&
                         n >= LEAF_STEPS && n * most >= 2 * WAKING_SIZE;
    route->group = work->is_in_segments ? 1
                   : work->is_in_pieces ? most
                                        : opgen_even_group(route, most, kept->size);
}

static opgen_status scan(const opgen_plan *plan, const opgen_layout *layout, const void *loops) {
    const opgen_scanner *scanner = loops;
    int axis = opgen_result_axis(&layout->kept);
    Work work;
    work.scanner = scanner;
    opgen_list_elements(&work.arrays, plan);
    work.route =
        (Route){plan, &work.arrays, &layout->folded, .next_result = layout->kept.stride[axis]};
    choose_groups(&work, &layout->kept, axis);
    work.tiling = (Tiling){&layout->kept, layout->first_position, axis, -1, work.route.group, 1};
    return opgen_guarded(plan, scanner->folder.block_bytes, scan_all, &work);
}

opgen_status opgen_cpu_scan(const opgen_plan *plan, const opgen_scanner *scanner) {
    return opgen_with_layout(plan, scan, scanner);
}
