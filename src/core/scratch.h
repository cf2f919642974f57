// The memory behind opgen_scratch. Kernels may share it only if one stream puts them in order.
#pragma once

#include "driver.h"
#include "queue.h"

// What is left to do on the stream, after the kernel.
typedef struct {
    CUevent to_record;
} Loan;

// They stand around a launch, in the queue's context. The first fills launch->scratch, and the
// second follows even if that failed.
CUresult opgen_lend_scratch(opgen_queue *queue, const opgen_launch *launch, Loan *loan);
CUresult opgen_return_scratch(const opgen_queue *queue, Loan loan);

CUresult opgen_free_scratch(opgen_queue *queue);
