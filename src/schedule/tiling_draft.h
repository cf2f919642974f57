// Tiles while they are being planned: their sides, then the shared-memory tiles, then the threads.
#pragma once

#include "shapes.h"

#include <opgen/gpu/tiling.h>

// An array, or a body's `i`.
typedef struct {
    opgen_shared_tile *shared_tile;
    bool is_position;
    bool writes_unevenly;       // its runs will mostly begin and end inside chunks
    int order[OPGEN_TILE_AXES]; // of the axes in memory, with those that it is broadcast along last
    int64_t repeats;            // how many of the call's elements share each of its own
} Column;

typedef struct {
    const opgen_plan *plan;
    int64_t state_bytes;
    bool across;
    int rank, folded_rank, count;
    int most_results; // in a tile that holds only part of each
    int64_t extent[OPGEN_TILE_AXES];
    const int64_t *strides[OPGEN_TILE_AXES]; // rows of the layout's
    int side[OPGEN_TILE_AXES];
    Column columns[OPGEN_MAX_ARGS + 1];
} Draft;

// What a tile holds of the folded axes, or of the kept ones.
typedef struct {
    int first, end;
    int volume;
    int line_axis, lines; // threads loop along that axis, and stand side by side along the others
    bool is_whole;
} Section;

static inline bool is_staged(const opgen_shared_tile *shared_tile) {
    return shared_tile->is_loaded || shared_tile->is_stored;
}

static inline bool is_cut(const Draft *draft, int axis) {
    return draft->side[axis] < draft->extent[axis];
}

static inline int last_side(const Draft *draft, int axis) {
    return is_cut(draft, axis) ? (int)((draft->extent[axis] - 1) % draft->side[axis] + 1)
                               : draft->side[axis];
}

// tiling_sides.c
Section opgen_section_of(const Draft *draft, bool folded);
void opgen_choose_sides(Draft *draft, int capacity);

// tiling_shared.c: returns the bytes of shared memory.
int opgen_lay_out_shared_tiles(const Draft *draft);

// tiling_size.c: does both of those for so many elements in all, and returns the same.
int opgen_fit_tile(Draft *draft, int64_t size);

// tiling_threads.c
void opgen_place_threads(const Draft *draft, opgen_tiling *tiles);
