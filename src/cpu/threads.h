// Spreading work over the CPU's threads, and catching what a body throws on any of them.
#pragma once

#include "workspace.h"

#include <opgen/plan.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    WAKING_SIZE = 1 << 15, // so many elements pay for waking the threads
    PART_SIZE = 1 << 12,   // and so many, for giving one of them work
};

// So many threads are to share those elements.
int64_t opgen_parts_for(int64_t elements);

static inline int64_t opgen_start_of_part(int64_t n, int64_t parts, int64_t part) {
    return n / parts * part + (part < n % parts ? part : n % parts);
}

typedef void (*RangeWork)(Workspace space, const void *context, int64_t begin, int64_t end);

// Calls `work` on a range for each thread, of [0, n). Each index stands for `cost` elements.
void opgen_spread(Workspace space, int64_t n, int64_t cost, RangeWork work, const void *context);

// Gives `work` a workspace that suits a fold with such blocks, and makes an exception or a failed
// `require` the status. A plan that is one segment of a call leaves all that to the call.
opgen_status opgen_guarded(const opgen_plan *plan, size_t block_bytes,
                           void (*work)(Workspace space, const void *context), const void *context);

#ifdef __cplusplus
}
#endif
