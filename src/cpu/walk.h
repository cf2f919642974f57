// Folds a group of results over their axes. How partial results meet depends on the layout alone,
// and never on the number of threads or on the other results of the group.
#pragma once

#include "tiles.h"

enum {
    LEAF_STEPS = 64,          // few enough to fold one after another
    MOST_PIECES = 64,         // of a long fold, for the threads
    PIECES_BYTES = 128 << 10, // of their states
};

typedef struct {
    const opgen_plan *plan;
    const Arrays *arrays;
    const opgen_axes *folded;
    const int64_t *next_result; // strides
    // Whether a block's lanes are neighbours in one result's elements, or else neighbouring
    // results.
    bool is_along;
    int64_t group_elements; // that suit a walk along
} Route;

typedef struct {
    const Route *route;
    Place start;
    int64_t results;
    opgen_sheet sheet;
    Stage whole, rest;
} Walk;

#define STATES(name, folder, blocks) _Alignas(64) char name[(folder)->block_bytes * (blocks)]

// How far apart the arrays' neighbours lie: a measure of what it costs to read them.
int64_t opgen_gaps(const Arrays *arrays, const int64_t *strides);

// The axis along which neighbouring results are taken together.
int opgen_result_axis(const opgen_axes *kept);

// So many results suit one walk.
int64_t opgen_group_size(const Route *route, size_t block_bytes);

void opgen_set_walk(Walk *walk, const Route *route);

// A walk for another thread, at the same place.
void opgen_copy_walk(Walk *walk, const Walk *model);

static inline void place_walk(Walk *walk, const Tile *tile) {
    move_place(&walk->start, &tile->corner, walk->route->arrays, opgen_no_strides, 0);
    walk->results = tile->width;
}

static inline int64_t blocks_of(const Walk *walk) {
    return walk->route->is_along ? walk->results : divide_up(walk->results, OPGEN_LANES);
}

typedef struct {
    opgen_loop loop;
    size_t block_bytes;
    void *states;
    const void *before;
    bool delivers;
} Visit;

// Shows a loop that range of the folded elements.
void opgen_sweep(Walk *walk, int64_t begin, int64_t end, const Visit *visit);

// The length of each of the few parts of a range that is longer than a leaf. Halves would take
// twice the stack.
static inline int64_t part_length(int64_t length, int64_t leaf) {
    return divide_up(length, 4 * leaf) * leaf;
}

// Folds that range, on this thread.
void opgen_fold_range(Walk *walk, const opgen_folder *folder, int64_t begin, int64_t end,
                      void *states);

// Whether the threads should share each of so many groups, which have that many elements each.
bool opgen_should_share(int64_t groups, int64_t elements);

// Folds it all. With `is_shared` the threads take part.
void opgen_fold(Walk *walk, const opgen_folder *folder, bool is_shared, void *states);
