// The driver of an operator whose outputs may fold. Its chunks and its steps are the same with any
// number of threads, and so are its results.
#include "../plan/folds.h"
#include "../schedule/tuning.h"
#include "stage.h"
#include "threads.h"

#include <opgen/cpu/drivers.h>

typedef struct {
    const opgen_output_folder *folder;
    const opgen_fold_step *step;
    int64_t parts;
} Work;

static void fold_part(const void *context, int64_t part) {
    const Work *work = context;
    work->folder->fold(work->step, opgen_start_of_part(work->step->items, work->parts, part),
                       opgen_start_of_part(work->step->items, work->parts, part + 1));
}

static opgen_status run_steps(const void *folder, const opgen_plan *plan,
                              const opgen_fold_step *steps, int count) {
    (void)plan;
    for (const opgen_fold_step *step = steps; step < steps + count; step++) {
        int64_t parts = opgen_parts_for(step->items * smaller(step->length, step->piece));
        opgen_parallel_for(parts, fold_part, &(Work){folder, step, parts});
    }
    return OPGEN_OK;
}

static opgen_status run_chunk(const void *context, const opgen_plan *plan) {
    const opgen_output_folder *folder = context;
    return (plan->is_widened ? folder->widened : folder->unfolded)(plan);
}

opgen_status opgen_cpu_fold_outputs(const opgen_plan *plan, const opgen_output_folder *folder) {
    return opgen_run_in_chunks(
        plan, &(Chunker){run_chunk, folder, {run_steps, folder}, tuned(plan)->cpu_chunk});
}
