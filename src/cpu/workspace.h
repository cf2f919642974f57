// A thread's buffers and partial results lie in the queue's memory, since a caller's stack may be
// small. A workspace goes by value, so what a function takes is free again once it returns.
#pragma once

#include <opgen/runtime.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

typedef struct {
    char *free;
    opgen_workspaces *all; // NULL while the other threads are using theirs
} Workspace;

// Aligned to a cache line.
static inline void *take(Workspace *space, size_t bytes) {
    char *own = space->free;
    space->free += (bytes + 63) / 64 * 64;
#ifdef __SANITIZE_ADDRESS__
    space->free += 64;
    ASAN_POISON_MEMORY_REGION(own, space->free - own);
    ASAN_UNPOISON_MEMORY_REGION(own, bytes);
#endif
    return own;
}
