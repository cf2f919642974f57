// The memory in which each thread of a SCATTER gathers its updates. cpu/bins.hpp fills it.
#pragma once

#include <opgen/cpu/drivers.h>

typedef struct {
    int log_slots[OPGEN_MAX_ARGS]; // of each target
    size_t bytes;                  // for one thread
} Bins;

enum { FEW_BINS_BYTES = 32 << 10 }; // more are the queue's scratch, which a call may allocate

// With `may_grow`, a target that is updated often enough gets a slot for each of its elements.
void opgen_size_bins(Bins *bins, const opgen_plan *plan, int64_t threads, bool may_grow);

// Empties that memory, and shows it to the loops.
void opgen_open_bins(const Bins *bins, char *memory, opgen_sheet *sheet);
