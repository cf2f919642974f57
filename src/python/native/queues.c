#include "queues.h"

#include <opgen/runtime.h>

#include <stdlib.h>

// None is ever destroyed: that waits for the GPU, and would break a capture that is under way.
static Lease *idle;

// One that last served this stream has scratch for it already.
static Lease **find_idle(opgen_backend backend, int device, const void *stream) {
    Lease **found = NULL;
    for (Lease **link = &idle; *link; link = &(*link)->next) {
        if ((*link)->backend != backend || (*link)->device != device)
            continue;
        if ((*link)->stream == stream)
            return link;
        found = found ? found : link;
    }
    return found;
}

static opgen_status create(opgen_backend backend, int device, Lease **lease) {
    Lease *made = malloc(sizeof *made);
    if (!made)
        return opgen_fail(OPGEN_ERROR_MEMORY, "out of memory for a queue");
    *made = (Lease){NULL, NULL, backend, device, NULL};
    opgen_status status = opgen_queue_create(&made->queue, backend, device, NULL);
    if (status == OPGEN_OK)
        *lease = made;
    else
        free(made);
    return status;
}

// The stream is set at every call, since the same handle may by now mean another stream.
opgen_status borrow_queue(opgen_backend backend, int device, void *stream, Lease **lease) {
    Lease **link = find_idle(backend, device, stream);
    *lease = link ? *link : NULL;
    opgen_status status = link ? OPGEN_OK : create(backend, device, lease);
    if (status != OPGEN_OK)
        return status;
    if (link)
        *link = (*lease)->next;
    (*lease)->stream = stream;
    return opgen_queue_set_stream((*lease)->queue, stream);
}

void give_back_queue(Lease *lease) {
    lease->next = idle;
    idle = lease;
}
