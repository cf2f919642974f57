// Cuts axes into rectangles, along one or two of them.
#pragma once

#include "stage.h"

typedef struct {
    const opgen_axes *axes;
    int64_t first_position;
    int across, down; // axes; the second may be -1
    int64_t width, height;
} Tiling;

typedef struct {
    Place corner;
    int64_t width, height;
    int64_t index; // the corner's, among all the elements
} Tile;

int64_t opgen_count_tiles(const Tiling *tiling);

void opgen_find_tile(Tile *tile, const Tiling *tiling, const Arrays *arrays, int64_t number);

// One axis with that extent.
void opgen_set_line(opgen_axes *line, int64_t extent, const int64_t *strides);

// The longest from that one outwards.
int opgen_longest_axis(const opgen_axes *axes, int first);
