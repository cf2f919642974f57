/* What the scheduler, which is C, knows of one instance of an operator. C++ works it out as a
 * constant: in nvcc's host pass for prebuilt kernels, and in NVRTC for the rest. */
#pragma once

#include <opgen/plan.h>

typedef enum opgen_kernel_id {
    OPGEN_NO_KERNEL,
#define OPGEN_GPU_KERNEL(constant, ...) OPGEN_##constant,
#include <opgen/gpu/kernels.def>
} opgen_kernel_id;

/* A kernel's constants. grid/entry.cuh has their defaults. */
typedef struct opgen_config {
    opgen_kernel_id kernel;
    int parameter_bytes, parameter_alignment;
    int threads;         /* of a block */
    int min_blocks;      /* for each multiprocessor, or zero */
    int width, depth;    /* elements in a pack, and packs that a thread loads at once */
    int tile, long_tile; /* a block's elements, and a MAP's from 2^OPGEN_LOG_LONG_MAP */
    int state_bytes;     /* that a block leaves for others, in whole words */
    int stage_size;      /* in shared memory: a pipeline stage's bytes, or a tile's elements */
    int capacity;        /* of a batch, in lists */
} opgen_config;

/* What a ROW's kernels need, in bytes unless it says otherwise. */
typedef struct opgen_row_needs {
    int along, across;  /* elements in a pack of the staged kernel, and of the general one */
    int element, sum;   /* of an element's inputs, and of its `out column` totals */
    int state, results; /* at most, of a pass and of all; zero if nothing is folded */
    int passes;
    uint64_t repeated;                       /* a bit for each of those */
    bool is_gradient, locates, has_no_bound; /* kernel/collectives.hpp explains the last two */
    /* The scheduler sets the rest. */
    int largest_cluster; /* in blocks */
    bool has_staged, has_searched;
} opgen_row_needs;

/* What a bin of a SCATTER takes in each copy, and once. */
typedef struct opgen_bin_bytes {
    uint8_t each, common;
} opgen_bin_bytes;

enum { OPGEN_MOST_KERNELS = 5 };

typedef struct opgen_traits {
    opgen_config configs[OPGEN_MOST_KERNELS]; /* from the most used; any may be of no kernel */
    /* Those of the operator's groups that its kind has. */
    opgen_members arguments, inputs, outputs, constants, counts, elements, rows, columns, sums;
    opgen_members widened; /* the targets whose updates go to floats */
    bool is_reverse;
    int cut_weight;     /* an offset costs a ragged fold as much as so many elements */
    int key_bytes;      /* of a SORT */
    bool has_plain_key; /* which is just an input */
    opgen_row_needs row;
    opgen_bin_bytes bins[OPGEN_MAX_ARGS]; /* of each target in turn */
} opgen_traits;

/* An instance's kernels as nvcc compiled them. */
typedef struct opgen_prebuilt {
    const opgen_traits *traits;
    opgen_kernel *kernels;    /* beside the traits' configs */
    const int *architectures; /* in rising order, with 900 for sm_90, and then zero */
    /* Where outputs may fold: see kernel/folded.hpp. */
    const struct opgen_prebuilt *widened;
    opgen_kernel *folder;
} opgen_prebuilt;

#ifdef __cplusplus
extern "C"
#endif
    opgen_status
    opgen_run_prebuilt(const opgen_plan *plan, const opgen_prebuilt *prebuilt);
