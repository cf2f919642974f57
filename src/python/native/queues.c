#include "queues.h"

#include <opgen/runtime.h>

#include <pthread.h>
#include <stdlib.h>

// None is ever destroyed: that waits for the GPU, and would break a capture that is under way.
static Lease *idle;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // of that list

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void release_lock(void) {
    pthread_mutex_unlock(&lock);
}

// A child has no CUDA, and must not take its parent's failures.
static void forget_queues(void) {
    idle = NULL;
    release_lock();
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(take_lock, release_lock, forget_queues);
}

// One that last served this stream has scratch for it already.
static Lease **find_idle(opgen_backend backend, int device, const void *stream, bool any_will_do) {
    Lease **found = NULL;
    for (Lease **link = &idle; *link; link = &(*link)->next) {
        if ((*link)->backend != backend || (*link)->device != device)
            continue;
        if ((*link)->stream == stream)
            return link;
        if (any_will_do && !found && !(*link)->is_pinned)
            found = link;
    }
    return found;
}

bool has_idle_queue_on(int device, const void *stream) {
    pthread_mutex_lock(&lock);
    bool has_one = find_idle(OPGEN_CUDA, device, stream, false);
    pthread_mutex_unlock(&lock);
    return has_one;
}

static Lease *take(Lease **link) {
    Lease *lease = *link;
    *link = lease->next;
    return lease;
}

static opgen_status create(opgen_backend backend, int device, void *pinned_to, Lease **lease) {
    opgen_queue *queue;
    opgen_status status = opgen_queue_create(&queue, backend, device, pinned_to);
    if (status != OPGEN_OK)
        return status;
    opgen_queue_specialize(queue, true); // a library that is not to compile says so itself
    if (pinned_to)
        opgen_queue_promise_sync(queue);
    *lease = malloc(sizeof **lease);
    if (*lease) {
        **lease = (Lease){NULL, queue, backend, device, pinned_to, pinned_to != NULL};
        return OPGEN_OK;
    }
    opgen_queue_destroy(queue);
    return opgen_fail(OPGEN_ERROR_MEMORY, "out of memory for a queue");
}

// Any other stream is set at every call, since the same handle may by now mean another one.
opgen_status borrow_queue(opgen_backend backend, int device, void *stream, bool stream_lasts,
                          Lease **lease) {
    pthread_mutex_lock(&lock);
    Lease **link = find_idle(backend, device, stream, !stream_lasts);
    *lease = link ? take(link) : NULL;
    pthread_mutex_unlock(&lock);
    opgen_status status =
        *lease ? OPGEN_OK : create(backend, device, stream_lasts ? stream : NULL, lease);
    if (!*lease || (*lease)->is_pinned)
        return status;
    (*lease)->stream = stream;
    return opgen_queue_set_stream((*lease)->queue, stream);
}

void give_back_queue(Lease *lease) {
    pthread_mutex_lock(&lock);
    lease->next = idle;
    idle = lease;
    pthread_mutex_unlock(&lock);
}

// They are taken off the list, so that other threads need not wait for the GPU.
opgen_status sync_devices(void) {
    take_lock();
    Lease *all = idle;
    idle = NULL;
    release_lock();
    opgen_status status = OPGEN_OK;
    while (all) {
        Lease *lease = take(&all);
        status = status == OPGEN_OK ? opgen_sync_device(lease->queue) : status;
        give_back_queue(lease);
    }
    return status;
}
