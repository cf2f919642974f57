// The driver of a REDUCE.
#include "threads.h"
#include "walk.h"

enum {
    LONG_RUN = 12,    // from which a total of the lanes costs less than turning the rows
    FEW_RESULTS = 12, // too few to fill the lanes
    LONG_ORDERED = 1024,
};

typedef struct {
    const opgen_folder *folder;
    opgen_loop store;
    Arrays inputs, outputs, all;
    Route route, results;
    Tiling tiling;
    bool is_in_segments, is_shared;
} Work;

// An ordered fold of one result: each lane takes a stretch of it, and what they leave follows.
static void fold_in_segments(const Work *work, Walk *walk, void *totals) {
    const opgen_folder *folder = work->folder;
    const int64_t *strides = work->route.folded->stride[0];
    int64_t n = work->route.folded->size, length = n / OPGEN_LANES;
    Place next_segment = {{0}};
    move_place(&next_segment, &next_segment, &work->inputs, strides, length);
    opgen_axes segment;
    opgen_set_line(&segment, length, strides);
    Route segments = {work->route.plan, &work->inputs, &segment, next_segment.of, false, 0};
    STATES(states, folder, 1);
    opgen_set_walk(walk, &segments);
    walk->results = OPGEN_LANES;
    opgen_fold(walk, folder, work->is_shared, states);
    folder->total(work->route.plan, states, 1, totals);

    opgen_set_walk(walk, &work->route);
    walk->results = 1;
    opgen_fold_range(walk, folder, length * OPGEN_LANES, n, states);
    folder->merge(work->route.plan, totals, states, 1);
}

static void fold_group(const Work *work, Walk *walk, void *totals) {
    if (work->route.is_along) {
        STATES(states, work->folder, walk->results);
        opgen_fold(walk, work->folder, work->is_shared, states);
        work->folder->total(work->route.plan, states, walk->results, totals);
    } else {
        opgen_fold(walk, work->folder, work->is_shared, totals);
    }
}

static void reduce_groups(const void *context, int64_t begin, int64_t end) {
    const Work *work = context;
    STATES(totals, work->folder, divide_up(work->tiling.width, OPGEN_LANES));
    Walk walk, results;
    opgen_set_walk(&walk, &work->route);
    opgen_set_walk(&results, &work->results);
    for (int64_t number = begin; number < end; number++) {
        Tile tile;
        opgen_find_tile(&tile, &work->tiling, &work->all, number);
        place_walk(&walk, &tile);
        (work->is_in_segments ? fold_in_segments : fold_group)(work, &walk, totals);
        place_walk(&results, &tile);
        opgen_sweep(&results, 0, 1,
                    &(Visit){work->store, work->folder->block_bytes, totals, NULL, true});
    }
}

static void reduce_all(const void *context) {
    const Work *work = context;
    int64_t groups = opgen_count_tiles(&work->tiling);
    if (work->is_shared)
        reduce_groups(work, 0, groups);
    else
        opgen_spread(groups, work->tiling.width * work->route.plan->n, reduce_groups, work);
}

static bool should_go_along(const Route *route, int64_t results) {
    int64_t run = route->folded->extent[0];
    if (results < FEW_RESULTS)
        return run > results;
    return run >= LONG_RUN && opgen_gaps(route->arrays, route->folded->stride[0]) <
                                  opgen_gaps(route->arrays, route->next_result);
}

static void list_arrays(Work *work, const opgen_plan *plan) {
    opgen_list_elements(&work->inputs, plan);
    opgen_list_elements(&work->all, plan);
    opgen_add_arrays(&work->all, plan, OPGEN_EXTENT_ROW);
    work->outputs.count = 0;
    opgen_add_arrays(&work->outputs, plan, OPGEN_EXTENT_ROW);
}

opgen_status opgen_cpu_reduce(const opgen_plan *plan, const opgen_folder *folder, bool is_ordered,
                              opgen_loop store) {
    opgen_layout room;
    const opgen_layout *layout = opgen_layout_of(plan, &room);
    int axis = opgen_result_axis(&layout->kept);
    int64_t results = layout->kept.extent[axis];
    opgen_axes once;
    opgen_set_line(&once, 1, opgen_no_strides);

    Work work;
    work.folder = folder;
    work.store = store;
    list_arrays(&work, plan);
    work.route = (Route){plan, &work.inputs, &layout->folded, layout->kept.stride[axis], false, 0};
    work.results = (Route){plan, &work.outputs, &once, layout->kept.stride[axis], false, 0};
    work.route.group_elements =
        larger(PART_SIZE, layout->kept.size * plan->n / (4 * opgen_thread_count()));
    work.route.is_along = !is_ordered && should_go_along(&work.route, results);
    work.is_in_segments =
        is_ordered && results < FEW_RESULTS && layout->folded.rank == 1 && plan->n >= LONG_ORDERED;
    int64_t width = smaller(opgen_group_size(&work.route, folder->block_bytes),
                            opgen_group_size(&work.results, folder->block_bytes));
    width = work.is_in_segments ? 1 : smaller(width, results);
    work.tiling = (Tiling){&layout->kept, layout->first_position, axis, -1, width, 1};
    work.is_shared = opgen_should_share(opgen_count_tiles(&work.tiling), width * plan->n);
    return opgen_guarded(plan, reduce_all, &work);
}
