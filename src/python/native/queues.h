// A queue for each device, and more while threads call at once. XLA's threads have no GIL.
#pragma once

#include <opgen.h>

typedef struct Lease {
    struct Lease *next;
    opgen_queue *queue;
    opgen_backend backend;
    int device;
    void *stream;   // of its last call
    bool is_pinned; // to a stream that is never destroyed, which allows programmatic dependent
                    // launch
} Lease;

bool has_idle_queue_on(int device, const void *stream);

// Even after a failure, `lease` is either NULL or the caller's alone until it is given back.
opgen_status borrow_queue(opgen_backend backend, int device, void *stream, bool stream_lasts,
                          Lease **lease);
void give_back_queue(Lease *lease);

// Waits for each GPU that has been used, and returns a `require` that failed there.
opgen_status sync_devices(void);
