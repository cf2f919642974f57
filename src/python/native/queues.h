// A queue for each device and stream that calls have used. The GIL guards them.
#pragma once

#include <opgen.h>

#include <pthread.h>

typedef struct Lease {
    struct Lease *next;
    opgen_queue *queue;
    opgen_backend backend;
    int device;
    void *stream;
    pthread_t thread;
} Lease;

// The caller has the queue to itself until it gives it back.
opgen_status borrow_queue(opgen_backend backend, int device, void *stream, Lease **lease);
void give_back_queue(Lease *lease);
