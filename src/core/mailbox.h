// How a kernel's failed `require` reaches the host: through a word of mapped host memory, which
// the host reads with no call into CUDA.
#pragma once

#include "driver.h"
#include "queue.h"

// In a context of the queue's device.
CUresult opgen_open_mailbox(opgen_queue *queue);

// Each returns a failure that has not been returned yet. The first is for a stream that may still
// be running, in the queue's context, and the second for one that has been synchronised.
opgen_status opgen_poll_mailbox(opgen_queue *queue);
opgen_status opgen_empty_mailbox(opgen_queue *queue);
opgen_status opgen_close_mailbox(opgen_queue *queue);
