// What the files share that deal a layout out to a GPU's blocks.
#pragma once

#include "../planner.h"

#include <opgen/gpu/tuning.h>

enum { SECTOR = 32 }; // bytes, the least that memory moves

static inline int64_t divide_up(int64_t dividend, int64_t divisor) {
    return (dividend + divisor - 1) / divisor;
}

static inline int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int log2_up(int64_t x) {
    return x <= 1 ? 0 : 64 - __builtin_clzll(x - 1);
}

static inline int64_t power_above(int64_t x) {
    return 1LL << log2_up(x);
}

static inline int64_t power_below(int64_t x) {
    return power_above(x / 2 + 1);
}

static inline int64_t processors(const opgen_plan *plan) {
    return opgen_queue_device(plan->queue)->processors;
}

static inline int64_t resident_blocks(const opgen_plan *plan) {
    return OPGEN_RESIDENT_BLOCKS * processors(plan);
}

// By how many elements an array starts past the start of a pack.
static inline int misalignment(const opgen_plan *plan, int arg, int width) {
    return (int)(plan->operands[arg].natural >> log2_up(size_of(plan, arg))) & (width - 1);
}

static inline int first_written(const opgen_op *op) {
    for (int arg = 0; arg < op->arg_count; arg++)
        if (is_written(op, arg))
            return arg;
    return -1;
}

// Of a REDUCE, with a bit for each.
static inline uint32_t inputs_of(const opgen_op *op) {
    uint32_t inputs = 0;
    for (int arg = 0; arg < op->arg_count; arg++)
        inputs |= (uint32_t)has_extent(op, arg, OPGEN_EXTENT_ELEMENT) << arg;
    return inputs;
}

// teams.c

// Whether a REDUCE spends much of its time in starting and ending.
bool opgen_is_short_call(const opgen_plan *plan, const opgen_layout *layout);

// Whether neighbours in memory belong to different results.
bool opgen_runs_across(const opgen_plan *plan, const opgen_layout *layout);

// Among how many blocks a REDUCE shares each group, if there are so many pieces of work for it.
int opgen_count_splits(const opgen_plan *plan, const opgen_teams *teams, int64_t work,
                       size_t state_bytes);
