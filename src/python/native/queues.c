#include "queues.h"

#include <opgen/runtime.h>

#include <stdlib.h>

enum {
    MOST_IDLE = 256,       // streams come and go, and nobody says when one has gone
    PER_THREAD_STREAM = 2, // cudaStreamPerThread: one handle, and a different stream in each thread
};

static Lease *idle; // the most recently used first

static bool serves(const Lease *lease, opgen_backend backend, int device, void *stream) {
    return lease->backend == backend && lease->device == device && lease->stream == stream &&
           ((uintptr_t)stream != PER_THREAD_STREAM || pthread_equal(lease->thread, pthread_self()));
}

static void destroy_all_from(Lease **link) {
    while (*link) {
        Lease *lease = *link;
        *link = lease->next;
        opgen_queue_destroy(lease->queue);
        free(lease);
    }
}

static opgen_status create(opgen_backend backend, int device, void *stream, Lease **lease) {
    *lease = malloc(sizeof **lease);
    if (!*lease)
        return opgen_fail(OPGEN_ERROR_MEMORY, "out of memory for a queue");
    **lease = (Lease){NULL, NULL, backend, device, stream, pthread_self()};
    opgen_status status = opgen_queue_create(&(*lease)->queue, backend, device, stream);
    if (status != OPGEN_OK)
        destroy_all_from(lease);
    return status;
}

opgen_status borrow_queue(opgen_backend backend, int device, void *stream, Lease **lease) {
    Lease **link = &idle;
    for (int passed = 0; *link && passed < MOST_IDLE; link = &(*link)->next, passed++)
        if (serves(*link, backend, device, stream)) {
            *lease = *link;
            *link = (*lease)->next;
            return OPGEN_OK;
        }
    destroy_all_from(link);
    return create(backend, device, stream, lease);
}

void give_back_queue(Lease *lease) {
    lease->next = idle;
    idle = lease;
}
