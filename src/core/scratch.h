// The memory behind opgen_scratch. Both functions need the queue's context to be current.
#pragma once

#include "driver.h"
#include "queue.h"

// Fills launch->scratch. Under graph capture the memory is the graph's own, and the caller frees
// `borrowed` on the stream, after the kernel.
CUresult opgen_provide_scratch(opgen_queue *queue, const opgen_launch *launch,
                               CUdeviceptr *borrowed);

CUresult opgen_free_scratch(Scratch *scratch);
