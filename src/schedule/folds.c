// The launches that fold partial results into their outputs.
#include "schedule.h"

#include <string.h>

static opgen_thread_groups thread_groups_for(const opgen_plan *plan, const opgen_fold_step *step) {
    bool across = step->inner.value > 1;
    int64_t wanted = divide_up(smaller(step->length, step->piece), tuned(plan)->partials_a_thread);
    int64_t side_by_side = across ? smaller(power_above(step->items), SECTOR / sizeof(float)) : 1;
    int size = (int)smaller(power_above(wanted), OPGEN_THREADS / side_by_side);
    return (opgen_thread_groups){across, OPGEN_THREADS / size, size, 1,
                                 divide_up(step->items, OPGEN_THREADS / size)};
}

opgen_status opgen_launch_folds(const void *kernel, const opgen_plan *plan,
                                const opgen_fold_step *steps, int count) {
    Step step;
    opgen_open_step(&step, plan, "fold_partials", OPGEN_THREADS);
    step.launch.kernel = (opgen_kernel *)kernel;
    opgen_fold_launch *all = RESERVE(&step, opgen_fold_launch, OPGEN_FOLDS_AT_ONCE);
    int64_t blocks = 0;
    for (int at = 0; at < count; at++) {
        all[at].thread_groups = thread_groups_for(plan, &steps[at]);
        memcpy(&all[at].step, &steps[at],
               offsetof(opgen_fold_step, axes) + steps[at].rank * sizeof *steps->axes);
        blocks += all[at].thread_groups.item_sets;
    }
    step.launch.why_not_specialized = "it folds partial results of any layout";
    return blocks > 0 ? opgen_submit_step(&step, blocks) : OPGEN_OK;
}
