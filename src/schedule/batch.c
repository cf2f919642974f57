// Several lists of contiguous arrays in one launch, as gpu/grid/batch.cuh takes them.
#include "schedule.h"

void opgen_start_batch(Batch *batch, const Schedule *schedule, const opgen_plan *plan,
                       opgen_kernel_id kernel) {
    Step *step = &batch->step;
    opgen_start_step(step, schedule, plan, kernel);
    batch->count = RESERVE(step, int, 1);
    batch->first_block = RESERVE(step, uint32_t, step->config->capacity + 1);
    *batch->count = 0;
    batch->first_block[0] = 0;
    reserve(step, 0, step->config->parameter_alignment);
    batch->start = step->size;
}

bool opgen_add_to_batch(Batch *batch, const opgen_plan *plan, int64_t blocks) {
    int64_t end = batch->first_block[*batch->count] + blocks;
    if (*batch->count == batch->step.config->capacity || end > INT32_MAX)
        return false;
    batch->first_block[++*batch->count] = (uint32_t)end;
    batch->step.plan = plan;
    end_struct(&batch->step);
    return true;
}

int64_t opgen_end_batch(Batch *batch) {
    Step *step = &batch->step;
    end_struct(step);
    size_t list_bytes = (step->size - batch->start) / *batch->count;
    step->size = batch->start + step->config->capacity * list_bytes;
    return batch->first_block[*batch->count];
}
