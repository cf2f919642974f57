// When a kernel may start while the one before it ends, which saves about a microsecond.
//
// If a stream is destroyed with work queued, the driver (580) gives its state to the next new one.
// Should either of the two have a kernel that starts early, they can both wait for ever. So early
// starts are for streams that last: the legacy one, and one that a queue was created with and has
// used for longer than CUDA would let its work wait. A graph has no such state.
#pragma once

#include "driver.h"
#include "queue.h"

enum { NEVER_EARLY = -1, LAUNCHES_OF_A_LASTING_STREAM = 1024 };

static inline void plan_early_starts(opgen_queue *queue, bool is_first_stream) {
    CUstream stream = queue->device.stream;
    if (!stream || stream == CU_STREAM_LEGACY)
        queue->launches_before_early = 0;
    else if (is_first_stream && stream != CU_STREAM_PER_THREAD)
        queue->launches_before_early = LAUNCHES_OF_A_LASTING_STREAM;
    else
        queue->launches_before_early = NEVER_EARLY;
}

// Counts the launch too.
static inline bool stream_allows_early_start(opgen_queue *queue) {
    if (queue->launches_before_early == 0)
        return true;
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    opgen_driver.cuStreamIsCapturing(queue->device.stream, &capture);
    if (capture == CU_STREAM_CAPTURE_STATUS_NONE && queue->launches_before_early != NEVER_EARLY)
        queue->launches_before_early--;
    return capture != CU_STREAM_CAPTURE_STATUS_NONE;
}
