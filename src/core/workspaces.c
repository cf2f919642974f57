// The memory in which the CPU's threads work. A call takes it out of the queue, so one that meets
// another there gets memory of its own.
#include "queue.h"

#include <stdlib.h>

enum { CACHE_LINE = 64 };

struct opgen_workspaces {
    size_t each;
    int count;
    _Alignas(CACHE_LINE) char memory[];
};

static opgen_workspaces *exchange(opgen_queue *queue, opgen_workspaces *all) {
    return __atomic_exchange_n(&queue->workspaces, all, __ATOMIC_ACQ_REL);
}

opgen_status opgen_borrow_workspaces(opgen_queue *queue, const char *name, size_t bytes,
                                     opgen_workspaces **all) {
    size_t each = bytes > OPGEN_WORKSPACE_BYTES ? (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE
                                                : OPGEN_WORKSPACE_BYTES;
    int count = opgen_thread_count();
    *all = exchange(queue, NULL);
    if (*all && (*all)->each >= each && (*all)->count >= count)
        return OPGEN_OK;
    free(*all);
    *all = aligned_alloc(CACHE_LINE, sizeof **all + count * each);
    if (!*all)
        return opgen_fail(OPGEN_ERROR_MEMORY, "%s: out of memory for %d threads of %zu bytes each",
                          name, count, each);
    (*all)->each = each;
    (*all)->count = count;
    return OPGEN_OK;
}

void opgen_return_workspaces(opgen_queue *queue, opgen_workspaces *all) {
    free(exchange(queue, all));
}

char *opgen_workspace(opgen_workspaces *all, int64_t thread) {
    return all->memory + thread * all->each;
}
