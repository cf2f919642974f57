// Outputs that fold, and gradients that are NULL.
#pragma once

#include "planner.h"

static inline uint32_t arguments_with(const opgen_op *op, opgen_role role, opgen_extent extent) {
    uint32_t found = 0;
    for (int arg = 0; op->foldable && arg < op->arg_count; arg++)
        found |= (uint32_t)(role_of(op, arg) == role && has_extent(op, arg, extent)) << arg;
    return found;
}

static inline uint32_t column_sums_of(const opgen_op *op) {
    return arguments_with(op, OPGEN_OUT, OPGEN_EXTENT_COLUMN);
}

static inline uint32_t updated_rows_of(const opgen_op *op) {
    return arguments_with(op, OPGEN_INOUT, OPGEN_EXTENT_ROW);
}

// In bytes, of an element in its compute type.
static inline int64_t total_size(const opgen_plan *plan, int arg) {
    return opgen_types[plan->types[arg]].class == OPGEN_CLASS_NARROW ? (int64_t)sizeof(float)
                                                                     : size_of(plan, arg);
}

// Those that fold to one value, which all the lists of a batch share.
static inline uint32_t single_outputs_of(const opgen_op *op) {
    uint32_t found = 0;
    for (uint32_t left = op->folded; left; left &= left - 1)
        found |= op->like[__builtin_ctz(left)] == OPGEN_LIKE_NONE ? left & -left : 0;
    return found;
}

static inline bool is_shared_by_batch(const opgen_plan *plan, int arg) {
    return plan->batch.totals && is_among(single_outputs_of(plan->op), arg);
}

// ---- rewrite.c ----------------------------------------------------------------------------------

// A plan with copies of all that it points to, which may then be changed.
typedef struct {
    opgen_plan plan;
    opgen_op op;
    opgen_parameter args[OPGEN_MAX_ARGS];
    opgen_extent extents[OPGEN_MAX_ARGS];
    opgen_type types[1 + OPGEN_MAX_ARGS];
    opgen_operand operands[OPGEN_MAX_ARGS];
    opgen_layout layout;
} Rewritten;

// Each `inout row` becomes an `in row`, and an `out row` after the other arguments, as its kernels
// have it. That is held back, since other threads may have yet to read the old value.
const opgen_plan *opgen_rewrite(const opgen_plan *plan, Rewritten *to);

// ---- partials.c ---------------------------------------------------------------------------------

// A dense array in an output's compute type, which folds into that output.
typedef struct {
    int arg, rank;
    int64_t element_size, bytes;
    struct {
        int64_t extent, stride; // the output's, which is zero where it folds
    } axes[OPGEN_MAX_RANK + 1]; // the innermost first
    char *data, *spare;
    char *output; // or NULL, if the result is to stay in `totals`
    char *totals; // dense, for a fold that takes several of these in turn
    bool has_earlier;
} Partials;

typedef struct {
    opgen_status (*run)(const void *context, const opgen_plan *plan, const opgen_fold_step *steps,
                        int count);
    const void *context;
} Folder;

// A small array starts with its own axes.
void opgen_start_partials(Partials *partials, const opgen_plan *plan, int arg);
void opgen_add_partial_axis(Partials *partials, int64_t extent, int64_t stride);
int64_t opgen_spare_bytes(const Partials *partials);
opgen_status opgen_fold_partials(const opgen_plan *plan, const Folder *folder, Partials *all,
                                 int count);

// ---- chunks.c -----------------------------------------------------------------------------------

// A back end's kernels for any layout.
typedef struct {
    opgen_status (*run)(const void *context, const opgen_plan *plan);
    const void *context;
    Folder folder;
    int64_t chunk; // elements
} Chunker;

opgen_status opgen_run_in_chunks(const opgen_plan *plan, const Chunker *chunker);
