// Takes a group of results along a route, and shows their elements to a loop.
#pragma once

#include "route.h"

typedef struct {
    const Route *route;
    Place start;
    int64_t results;
    opgen_sheet sheet;
    Stage whole, rest;
} Walk;

void opgen_set_walk(Workspace *space, Walk *walk, const Route *route);

// A walk for another thread, at the same place.
void opgen_copy_walk(Workspace *space, Walk *walk, const Walk *model);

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
    // Along a row, a loop that delivers may have shorter steps. If it may also write an element
    // twice, its last step goes back, and nothing need be padded.
    int short_step;
    bool may_repeat;
} Visit;

// Shows a loop that range of the folded elements.
void opgen_sweep(Walk *walk, int64_t begin, int64_t end, const Visit *visit);
