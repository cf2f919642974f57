// Timing work on a queue, and a copy beside it.
#include "queue.h"

#include <math.h>
#include <time.h>

enum { ROUNDS = 5, MOST_REPEATS = 1000 };
static const double round_seconds = 0.01; // so that the wait at a round's end counts for little

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

opgen_status opgen_time(opgen_queue *queue, opgen_status (*work)(const void *), const void *context,
                        double *seconds) {
    *seconds = INFINITY;
    opgen_status status = opgen_sync(queue);
    for (int round = 0, repeats = 1; status == OPGEN_OK && round <= ROUNDS; round++) {
        double start = now();
        for (int done = 0; status == OPGEN_OK && done < repeats; done++)
            status = work(context);
        status = status == OPGEN_OK ? opgen_sync(queue) : status;
        *seconds = fmin(*seconds, (now() - start) / repeats);
        repeats = 1 + (int)fmin(round_seconds / *seconds, MOST_REPEATS);
    }
    return status;
}

typedef struct {
    opgen_queue *queue;
    char *to;
    const char *from;
    size_t bytes;
} Copy;

static opgen_status start_copy(const void *context) {
    const Copy *copy = context;
    return copy->queue->backend->start_copy(copy->queue, copy->to, copy->from, copy->bytes);
}

// Pages that were never written would all be one page of zeros, so it first copies the other way.
opgen_status opgen_time_copy(opgen_queue *queue, size_t bytes, double *seconds) {
    size_t half = bytes / 256 * 256 + 256;
    void *memory;
    opgen_status status = opgen_alloc(queue, &memory, 2 * half);
    if (status != OPGEN_OK)
        return status;
    status = start_copy(&(Copy){queue, memory, (char *)memory + half, bytes});
    if (status == OPGEN_OK)
        status = opgen_time(queue, start_copy, &(Copy){queue, (char *)memory + half, memory, bytes},
                            seconds);
    opgen_status freed = opgen_free(queue, memory);
    return status == OPGEN_OK ? freed : status;
}
