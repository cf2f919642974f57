// A specialised launch in the making. Its tile depends only on the classes of the extents, the
// strides and the addresses, so ever-changing shapes share a bounded number of kernels.
#pragma once

#include "../schedule/schedule.h"

#include <opgen/gpu/tile.h>

enum {
    MOST_AXES = OPGEN_MAX_RANK + OPGEN_TILE_RANK,
    MOST_COLUMNS = OPGEN_TILE_ARGUMENTS + OPGEN_MAX_ARGS,
    PACK_BYTES = 16,
    REGISTERS = 64 << 10, // of a multiprocessor
};

typedef struct {
    int64_t extent;
    const int64_t *strides; // a row of the layout
    int64_t row_stride;     // of `row_index`
    bool is_folded;         // it is a row's
    bool is_reduced;        // the same, or else an output folds along it
    bool is_batch;          // the outermost kept one, of whose extent a kernel assumes nothing
    int64_t clusters;       // in the grid
} Axis;

typedef struct {
    const opgen_plan *plan;
    opgen_needs needs;
    int largest_cluster;
    int64_t size;   // of the whole
    uint32_t folds; // a bit for each output that this kernel combines
    int lead;       // the array whose strides order the axes
    int rank;
    Axis axes[MOST_AXES]; // the tile's come first, each part in the order of memory
    opgen_tile tile;
    int64_t ahead; // as in opgen_tile_grid
} Draft;

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FOR_EACH_TILE_AXIS(a) for (int a = 0; a < OPGEN_TILE_RANK; a++)

static inline bool is_present(const Draft *draft, int arg) {
    return is_walked(draft->plan->op, arg) && !is_among(draft->plan->absent, arg);
}

// The items of a small array, if those lie side by side and in order. Or zero.
static inline int interleaved_items(const Draft *draft, int arg) {
    if (!is_among(draft->plan->op->small, arg))
        return 0;
    const opgen_inner_axes *inner = &draft->plan->layout->inner[arg];
    opgen_inner_axes dense = *inner;
    opgen_make_dense(&dense);
    for (int axis = 0; axis < inner->rank; axis++)
        if (inner->extent[axis] > 1 && inner->stride[axis] != dense.stride[axis])
            return 0;
    return (int)inner->count;
}

// In whole small arrays, where that makes it one.
static inline int64_t lead_stride(const Draft *draft, int a) {
    int64_t stride = magnitude(draft->axes[a].strides[draft->lead]);
    return stride > 0 && stride == interleaved_items(draft, draft->lead) ? 1 : stride;
}

// In elements, of one block.
static inline int64_t span_of(const opgen_axis_tile *axis) {
    return (int64_t)axis->width * axis->steps * axis->threads;
}

static inline int64_t tiles_along(const Draft *draft, int a) {
    const opgen_axis_tile *axis = &draft->tile.axes[a];
    return divide_up(draft->axes[a].extent, span_of(axis) * axis->cluster);
}

static inline int threads_of(const opgen_tile *tile) {
    return tile->axes[0].threads * tile->axes[1].threads * tile->axes[2].threads;
}

static inline int cluster_of(const opgen_tile *tile) {
    return tile->axes[0].cluster * tile->axes[1].cluster * tile->axes[2].cluster;
}

static inline int64_t clusters_of(const Draft *draft) {
    int64_t clusters = 1;
    for (int a = 0; a < draft->rank; a++)
        clusters *= draft->axes[a].clusters;
    return clusters;
}

static inline int next_reduced(const Draft *draft, int a) {
    while (a < OPGEN_TILE_RANK && !draft->axes[a].is_reduced)
        a++;
    return a;
}

static inline int64_t blocks_beside(const Draft *draft, int a) {
    return clusters_of(draft) / draft->axes[a].clusters * cluster_of(&draft->tile);
}

// axes.c
void opgen_arrange_axes(Draft *draft, const opgen_layout *layout);
bool opgen_all_fold_along(const Axis *axis, uint32_t outputs);
uint32_t opgen_moving_along_rows(const Draft *draft, uint32_t arrays);

// The outputs that fold, and have a total for each place in a row.
static inline uint32_t column_sums(const Draft *draft) {
    return opgen_moving_along_rows(draft, draft->folds);
}

// threads.c

// A block's threads, and the runs that each holds: by choice, and at most.
typedef struct {
    int threads, steps, most_steps;
} Budget;

// The widest run, up to `most`, that divides the extent.
int opgen_width_for(int64_t extent, int most);
// The same along axis 0, as far as the leading array is contiguous and aligned.
int opgen_lead_width(const Draft *draft, int most);
// Gives the reduced axes from `first` on their threads and steps. Returns the blocks for a row.
int64_t opgen_cover_reduced(Draft *draft, int first, Budget budget);
// Gives the other axes what is left of so many threads, and each thread up to so many elements.
void opgen_cover_kept(Draft *draft, int threads, int elements);
// Once every axis has its threads, and again if its cluster changes.
void opgen_settle_axes(Draft *draft);

// rows.c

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

// A tile takes so many bytes across the rows, if that is how they lie.
Rows opgen_measure_rows(Draft *draft, int across_bytes, int across_width);
// For a block of so many threads, each of which holds so many bytes: by choice, and at most.
Budget opgen_budget_of(const Rows *rows, int threads, int bytes, int most_bytes);
int opgen_elements_for(const Draft *draft, int read, int most_bytes);
// Once the reduced axes have their threads, this adds rows, up to so many bytes for each thread.
void opgen_cover_the_rest(Draft *draft, const Rows *rows, int threads, int bytes);
bool opgen_fits_a_thread(const Draft *draft, const Rows *rows);
void opgen_shape_thread_rows(Draft *draft, const Rows *rows);

// loops.c
void opgen_loop_along(Draft *draft, int a, int64_t clusters);
void opgen_loop_over_rows(Draft *draft);
void opgen_split_rows(Draft *draft, int64_t blocks, int cluster);

// shape_*.c

#define REALIGNED "its rows do not start at packs, and are realigned"

// Each of these returns NULL, or why a kernel for any layout suits the call better.
const char *opgen_shape_map(Draft *draft), *opgen_shape_reduce(Draft *draft);
const char *opgen_shape_row(Draft *draft), *opgen_shape_scan(Draft *draft);
// From the tile of the passes, if each of those is a launch.
void opgen_shape_last_launch(Draft *draft);

// arrays.c

// Of one element, over the arrays of the whole's shape.
typedef struct {
    int widest, read; // bytes
} ElementBytes;

ElementBytes opgen_element_bytes(const Draft *draft);
// Along axis 0, among those arrays.
int64_t opgen_widest_inner_stride(const Draft *draft);
// How many of an array's values each thread holds.
int opgen_count_held(const Draft *draft, int arg);

// Of the inputs that a block loads in each turn of its loop.
int64_t opgen_staged_bytes(const Draft *draft);

typedef int64_t Strides[MOST_AXES];

// Sets the tile's `arrays`, and their strides. A partial output is dense, with its parts outermost.
void opgen_describe_arrays(Draft *draft, Strides *strides);
int64_t opgen_count_parts(const Draft *draft, int arg);

// kernels.c

// Returns NULL, or why NVRTC is of no use to the plan.
const char *opgen_find_site(const opgen_plan *plan, Site *site);
// Returns NULL, or why it is not there. A failure is remembered, and so is tried only once.
const char *opgen_find_specialized(const Site *site, const opgen_tile *tile, opgen_kernel **kernel);
