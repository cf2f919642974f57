// What the kernels of a fold decide alike.
#include "shapes.h"

bool opgen_is_short_call(const opgen_plan *plan, const opgen_layout *layout) {
    uint32_t inputs = inputs_of(plan->op);
    int64_t size = inputs ? size_of(plan, __builtin_ctz(inputs)) : 1;
    return plan->n * layout->kept.size < tuned(plan)->short_call_bytes / size;
}

// It goes by the first array that can tell.
bool opgen_runs_across(const opgen_plan *plan, const opgen_layout *layout) {
    if (is_forced(plan, OPGEN_FORCE_ALONG | OPGEN_FORCE_ACROSS))
        return is_forced(plan, OPGEN_FORCE_ACROSS);
    for (int arg = 0; arg < plan->op->arg_count; arg++) {
        if (!is_walked(plan->op, arg))
            continue;
        int64_t kept = magnitude(layout->kept.stride[0][arg]);
        int64_t folded = magnitude(layout->folded.stride[0][arg]);
        if (kept != 0 && folded != 0)
            return kept < folded;
    }
    return layout->kept.size > layout->folded.size;
}

// Blocks run in waves. Of the places in those, so many hundredths are filled.
static int64_t fullness(int64_t blocks, int64_t wave) {
    return 100 * blocks / (divide_up(blocks, wave) * wave);
}

int opgen_count_splits(const opgen_plan *plan, const opgen_thread_groups *thread_groups,
                       int64_t work, size_t state_bytes) {
    if (thread_groups->item_sets > OPGEN_COUNTERS || state_bytes == 0)
        return 1;
    int64_t wave = resident_blocks(plan), splits = larger(wave / thread_groups->item_sets, 1);
    if (is_forced(plan, OPGEN_FORCE_SPLIT))
        splits = work = 3;
    int64_t most =
        smaller(work, OPGEN_PARTIAL_BYTES /
                          (thread_groups->item_sets * thread_groups->items * (int64_t)state_bytes));
    most = smaller(most, (int64_t)tuned(plan)->most_partials_a_thread * thread_groups->group_size);
    while (splits * tuned(plan)->work_for_a_split < work && splits < most &&
           fullness(thread_groups->item_sets * splits, wave) < tuned(plan)->full_waves)
        splits++;
    return (int)larger(smaller(splits, most), 1);
}
