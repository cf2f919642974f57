/* The parts of a kernel's parameter that are the same for every operator. src/schedule/ fills them
 * in, and kernels read them. */
#pragma once

#include <opgen/gpu/traits.h>

#ifdef __CUDACC__
#define OPGEN_SHARED static __host__ __device__ __forceinline__
#else
#define OPGEN_SHARED static inline
#endif

/* The nodes below a level of the look-back tree over so many tiles: see grid/tree.cuh. */
enum { OPGEN_TREE_RADIX_BITS = 5, OPGEN_TREE_LEVELS = 7 }; /* enough for 2^31 tiles */

OPGEN_SHARED size_t opgen_nodes_below(uint32_t tiles, int level) {
    size_t nodes = 0;
    for (; level > 0; level--, tiles >>= OPGEN_TREE_RADIX_BITS)
        nodes += tiles;
    return nodes;
}

/* Axes as rows of packs. Where rows start unevenly, their first packs start early, so that the rest
 * are aligned. */
typedef struct opgen_packing {
    int width;
    bool realigns;
    opgen_divisor packs_per_row;
    int64_t packs;
} opgen_packing;

enum { OPGEN_READ_WHOLE, OPGEN_READ_BROADCAST, OPGEN_READ_UNALIGNED, OPGEN_READ_TRANSPOSED };

/* How a MAP with aligned output rows reads each input. Transposed ones pass through a tile of axes
 * 0 and 1 in shared memory. */
typedef struct opgen_regular_shape {
    opgen_divisor tiles[2]; /* along those axes */
    int shared_bytes;       /* zero if no input is transposed */
    uint8_t reading[OPGEN_MAX_ARGS];
    int tile_start[OPGEN_MAX_ARGS]; /* in bytes */
} opgen_regular_shape;

/* An array's offset at a flat index is index * step, plus a jump for each period that has passed.
 */
typedef struct opgen_flat_walk {
    bool is_flat;       /* it has the outputs' layout and alignment */
    bool is_steady;     /* each pack of one thread has the same elements of it */
    bool has_long_rows; /* so that a wide pack is found from its ends */
    int step, jumps;
    opgen_short_divisor row; /* the shortest period, or else the whole run */
    struct {
        opgen_short_divisor period;
        int by;
    } jump[OPGEN_MAX_RANK - 1];
} opgen_flat_walk;

/* A MAP's outputs as one run: `head` elements, whole packs, and a tail. */
typedef struct opgen_flat_shape {
    uint32_t head, packs, size;
    opgen_short_divisor spacing; /* between the packs of one thread */
    int rounds;
    bool is_steady; /* or flat, in every array */
    int64_t blocks; /* none, if the layout does not suit */
} opgen_flat_shape;

/* A block works on `items` results at once, with a thread group of threads for each. */
typedef struct opgen_thread_groups {
    bool across;           /* neighbouring threads have different items */
    int items, group_size; /* powers of two, whose product is OPGEN_THREADS */
    int splits;            /* blocks that share the same items */
    int64_t item_sets;     /* of `items` each */
} opgen_thread_groups;

typedef struct opgen_fold_launch {
    opgen_thread_groups thread_groups;
    opgen_fold_step step;
} opgen_fold_launch;

/* A REDUCE's rows, in pieces. So many lanes take a piece, and load `depth` packs each. */
typedef struct opgen_row_shape {
    opgen_thread_groups thread_groups; /* of no threads, if the layout does not suit */
    int log_lanes;
    opgen_divisor pieces_per_row;
    int64_t pieces; /* for each result */
} opgen_row_shape;

/* A REDUCE's columns. An item is a pack of results, and a thread loads `depth` rows of it at once.
 */
typedef struct opgen_column_shape {
    opgen_thread_groups thread_groups; /* of no threads, if the layout does not suit */
    int axis;                          /* the folded one along which they run */
    uint32_t columns;                  /* for each result */
    int row_splits, column_splits;     /* blocks that take turns at either; one of these is 1 */
    bool has_whole_packs;
} opgen_column_shape;

/* One launch of a ROW. It is all zero where there are no rounds, and no `out column`. */
typedef struct opgen_row_round {
    int pass;         /* the results of the earlier ones are in `results` */
    char *results;    /* of each row */
    char *states;     /* of each split of each row; NULL in the round that writes the outputs */
    char *totals;     /* the partial rows of the `out column` arguments */
    int64_t capacity; /* for each of those, in elements */
} opgen_row_round;

/* Where states are published in shared memory. Each row has two rooms, which take turns. */
typedef struct opgen_partial_slots {
    int count, lanes;    /* of one row, and the lanes that share the reading of them */
    int start, capacity; /* in bytes */
} opgen_partial_slots;

/* How a row's threads get a total: among a thread group's lanes, within a block, and then in a
 * cluster. */
typedef struct opgen_cluster_reduction {
    int lanes, rows; /* of a thread group, and of a block */
    opgen_partial_slots warps, blocks;
} opgen_cluster_reduction;

/* A ROW's work. A block takes a piece of each of its rows, or of its packs of rows. How a row is
 * folded follows from its length and its own strides alone. */
typedef struct opgen_row_work {
    opgen_kernel_id kernel;
    bool is_ordered;
    bool has_rounds; /* each pass is a launch */
    opgen_thread_groups thread_groups;
    int cluster; /* blocks in a cluster, or 1 */
    int threads, log_group_size, shared_bytes;
    int64_t n, rows, first_row, piece;
    int64_t slots;    /* groups that run side by side: all, unless there is an `out column` */
    int64_t sum_rows; /* partial ones, of each of those */
    /* A bit for each array whose packs are all aligned and contiguous. */
    uint32_t whole;

    /* The searched kernel has `parts` chunks, each as long as a piece. The rest is for the staged
     * kernel, where a piece has `parts` stretches, each for a thread group. */
    opgen_short_divisor splits;
    opgen_cluster_reduction reduction;
    int parts, stretch, log_items;
    int last_piece, last_items;
    uint32_t contiguous;     /* a bit for each array */
    bool folds_whole_packs;  /* if all that a pass reads is aligned where the row starts */
    bool writes_whole_packs; /* if all that the last pass moves is aligned where an output is */
    int tile_start, pitch,
        capacity;                /* in bytes; then in elements, for each thread group and for all */
    uint32_t ahead, prefetching; /* rows; and the groups that ask the cache for those so far on */
} opgen_row_work;

/* The ranks that a block of a SORT holds, and the same with the gaps that spare it bank conflicts.
 */
enum { OPGEN_SORTED_TILE = 4096, OPGEN_PADDED_TILE = OPGEN_SORTED_TILE / 16 * 17 };
enum { OPGEN_RADIX = 256 };

typedef struct opgen_sort_work {
    int64_t first_row, rows;
    uint32_t n, stored; /* of each row */
    uint32_t pieces;    /* the blocks that share one */
    /* Arrays of ranks, each with room for `capacity`. NULL stands for the call's own arrays. */
    void *from, *to;
    int64_t capacity;

    /* Rows that fit a tile. */
    int log_length; /* with padding */
    uint32_t piece; /* the rows of a block */

    /* The first few. */
    uint32_t length;      /* of a row, or of its candidates */
    uint32_t sampled;     /* the rank in a piece's sample that is its bound */
    uint32_t most_sorted; /* a selection may leave so many */

    /* Long rows. */
    int pass, passes;
    uint32_t tiles;   /* of each row */
    uint32_t *counts; /* of each digit, for each pass of each row */
    uint64_t *status; /* of each digit in each tile */
} opgen_sort_work;

/* A target's bins in each block's shared memory. */
typedef struct opgen_bins {
    int64_t size;
    int copy_bytes, common_bytes; /* that a bin takes in each copy, and once */
    int copies;                   /* zero, or a power of two */
    int start;                    /* in bytes */
} opgen_bins;
