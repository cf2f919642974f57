/* How the general GPU kernels cut a layout into tiles. Private to one library, as plan.h is.
 *
 * A tile is a few thousand elements, with a side along each axis. It passes through shared memory,
 * where each array has a shared-memory tile of its own. Threads copy that in the array's own order,
 * in aligned chunks, and compute in any order that they like. So memory sees whole sectors, however
 * short, odd or permuted the axes are. */
#pragma once

#include <opgen/gpu/parameters.h>

/* The folded axes come first, then the kept ones. A set of axes has a bit for each. */
enum { OPGEN_TILE_AXES = OPGEN_MAX_RANK + 1, OPGEN_CHUNK_BYTES = 16 };

typedef struct opgen_tile_axis {
    opgen_divisor tiles;
    opgen_short_divisor side;
    opgen_short_divisor threads; /* that stand side by side along it */
    int last_side;
} opgen_tile_axis;

/* How threads cover a tile's folded axes, or its kept ones. Each takes a line along one axis. */
typedef struct opgen_thread_layout {
    uint32_t spread; /* the axes with several threads */
    int threads, axis;
    /* The k-th thread along that axis starts at k * spacing, and ends within `reach` of there. */
    int spacing, step, reach;
} opgen_thread_layout;

/* Bytes that are copied together: the elements of a tile that lie close in memory. */
typedef struct opgen_run {
    int bytes, lead; /* of which so many come before the first element, if strides are negative */
} opgen_run;

/* How threads share a shared-memory tile's chunks. Finding a first chunk takes divisions, so a
 * thread then hops on from it: along its run or, where runs are short, from run to run along one
 * axis. */
typedef struct opgen_copying {
    opgen_short_divisor lanes; /* threads side by side in a run */
    uint32_t starts;           /* first chunks */
    uint32_t divided;          /* the axes along which runs repeat, but for that one */
    int divided_runs;          /* the product of their sides */
    int hop;                   /* in runs, or zero */
    int axis, pitch;           /* that one, with its strides in bytes */
    int64_t stride;
    int64_t global_hop; /* in bytes, either way */
    int shared_hop;
} opgen_copying;

/* An array, or a body's `i`. An address and its place in the shared-memory tile are equal modulo a
 * chunk. */
typedef struct opgen_shared_tile {
    int64_t origin;
    int64_t stride[OPGEN_TILE_AXES]; /* in elements */
    int pitch[OPGEN_TILE_AXES];      /* its stride within the shared-memory tile */
    int size;                        /* of an element */
    bool is_loaded, is_stored, has_partial_chunks;
    int start; /* in shared memory */

    /* The second of each pair is for the last tile along the axis. */
    int run_axis;
    opgen_run run[2];
    opgen_copying copying;
} opgen_shared_tile;

typedef struct opgen_tiling {
    opgen_thread_groups
        thread_groups; /* items are the lines of `kept`, and ranks those of `folded` */
    opgen_thread_layout folded, kept;
    int64_t count, per_fold; /* in all, and along the folded axes */
    int64_t per_block;
    uint32_t cut;     /* the axes with several tiles */
    bool has_bundles; /* each thread has several whole lines of a fold to itself */
    bool has_packs;   /* a fold's lines are long, and contiguous in every shared-memory tile */
    int shared_bytes;
    opgen_tile_axis axis[OPGEN_TILE_AXES];
} opgen_tiling;
