/* What a specialised kernel is compiled for, and what it is told at its launch. src/specialize/
 * fills both in. A block's tile spans three of a call's axes. Any others only number the blocks. */
#pragma once

#include <opgen/plan.h>

enum { OPGEN_TILE_RANK = 3, OPGEN_NO_AXIS = -1, OPGEN_ALL_PASSES = -1, OPGEN_LARGEST_CLUSTER = 16 };

/* Along an axis, a thread holds `steps` runs of `width` neighbours. The runs of a block's `threads`
 * lie side by side, and so do the tiles of a `cluster` of blocks. */
typedef struct opgen_axis_tile {
    int16_t width, steps, threads, cluster;
    int16_t grain;      /* the end is tested once for so many neighbours: `width`, or 1 */
    int16_t sure_steps; /* that never pass the end */
    int16_t is_folded;
    int16_t has_one_tile;
} opgen_axis_tile;

typedef enum opgen_tile_use {
    OPGEN_USE_PLAIN,
    OPGEN_USE_LATE,    /* an input that stays in the L1 cache until each pack is needed */
    OPGEN_USE_ABSENT,  /* a gradient that is NULL */
    OPGEN_USE_FOLDED,  /* an output that is combined along the axes on which it does not move */
    OPGEN_USE_PARTIAL, /* the same into scratch memory, where each block leaves its own part */
} opgen_tile_use;

typedef struct opgen_tile_array {
    int16_t moves;      /* a bit for each axis along which its stride is not zero */
    int16_t contiguous; /* the axis along which it has no gaps, if there is one */
    int16_t access;     /* elements that move at once */
    int16_t use;
    int16_t interleaved; /* the items of a small array, if those lie side by side; or zero */
} opgen_tile_array;

typedef enum opgen_prefetch {
    OPGEN_NO_PREFETCH,
    OPGEN_PREFETCH_TO_REGISTERS, /* the loop's next tile */
    OPGEN_PREFETCH_TO_SHARED,    /* the same */
    OPGEN_PREFETCH_TO_L2,        /* with no loop, a later cluster's tile */
} opgen_prefetch;

/* Three numbers go through the axes as arrays do. The operator's arguments follow them. */
enum { OPGEN_TILE_POSITION, OPGEN_TILE_ROW, OPGEN_TILE_SPLIT, OPGEN_TILE_ARGUMENTS };

/* Every field is an int16_t, so that a list of numbers initialises it. */
typedef struct opgen_tile {
    opgen_axis_tile axes[OPGEN_TILE_RANK];
    int16_t rank, columns;
    int16_t loop_axis;     /* along which a block takes one tile after another */
    int16_t runs_back;     /* from that axis's end, whose tiles the L2 cache may still hold */
    int16_t prefetch;      /* an opgen_prefetch */
    int16_t spread;        /* over so many times the threads, each with one of a row's steps */
    int16_t min_blocks;    /* for each multiprocessor, or zero */
    int16_t recomputes;    /* in each pass, and keeps only the inputs as they were loaded */
    int16_t guesses_picks; /* that a run holds no element which an `i == k` picks */
    /* Where blocks that share a row cannot wait for each other, each pass is a launch. */
    int16_t pass;
    opgen_tile_array arrays[OPGEN_TILE_ARGUMENTS + OPGEN_MAX_ARGS];
} opgen_tile;

typedef struct opgen_tile_grid {
    int64_t extent[OPGEN_TILE_RANK];
    uint32_t tiles; /* along the loop's axis, each a cluster's */
    uint32_t ahead; /* a cluster prefetches to L2 for the one that is so many later */
    /* Where each pass is a launch: a state for each split of each row, and each row's results. */
    int splits;
    int64_t rows;
    void *earlier_states, *states, *results;
} opgen_tile_grid;
