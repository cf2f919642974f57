// The driver of a ragged REDUCE or SCAN. A long segment is folded as a whole array would be, so no
// result depends on the other segments, or on the number of threads.
#include "../plan/planner.h"
#include "stage.h"
#include "threads.h"

// Segments that would unbalance a thread's share are left for all the threads to fold together.
typedef struct {
    int count;
    opgen_stretch at[1024];
} Deferred;

typedef struct {
    const opgen_plan *plan;
    const opgen_segmenter *segmenter;
    int64_t first, end; // of the stretches that are wanted
    int64_t huge;
    Deferred *deferred;
} Work;

static int64_t stretch_at(const Work *work, int64_t distance) {
    if (distance == work->segmenter->length_of_path)
        return work->end;
    int64_t low = 0, high = work->plan->operands[work->plan->op->offsets].size;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (work->segmenter->comes_before(work->plan, middle, distance))
            low = middle + 1;
        else
            high = middle;
    }
    return smaller(larger(low, work->first), work->end);
}

static void fold_long(Workspace space, const Work *work, opgen_stretch stretch) {
    opgen_run_on_segment(work->plan, stretch.number - 1, stretch.first, stretch.length, &space,
                         work->segmenter->fold_long);
}

static bool defer(Deferred *deferred, opgen_stretch stretch) {
    int place = __atomic_fetch_add(&deferred->count, 1, __ATOMIC_RELAXED);
    if (place >= OPGEN_COUNT_OF(deferred->at))
        return false;
    deferred->at[place] = stretch;
    return true;
}

static void fold_share(Workspace space, const void *context, int64_t from, int64_t to) {
    const Work *work = context;
    int64_t end = stretch_at(work, to);
    for (opgen_stretch stretch = {.number = stretch_at(work, from)}; stretch.number < end;
         stretch.number++) {
        work->segmenter->fold_short(work->plan, &stretch, end);
        if (stretch.number < end &&
            (stretch.length < work->huge || !defer(work->deferred, stretch)))
            fold_long(space, work, stretch);
    }
}

static void fold_all(Workspace space, const void *context) {
    Work work = *(const Work *)context;
    work.deferred = take(&space, sizeof *work.deferred);
    work.deferred->count = 0;
    opgen_spread(space, work.segmenter->length_of_path, 1, fold_share, &work);
    for (int at = 0; at < smaller(work.deferred->count, OPGEN_COUNT_OF(work.deferred->at)); at++)
        fold_long(space, &work, work.deferred->at[at]);
}

opgen_status opgen_cpu_segments(const opgen_plan *plan, const opgen_segmenter *segmenter) {
    int64_t cuts = plan->operands[plan->op->offsets].size;
    bool skips_ends = output_with(plan->op, OPGEN_EXTENT_SEGMENT) >= 0;
    Work work = {plan,
                 segmenter,
                 skips_ends,
                 larger(cuts + !skips_ends, skips_ends),
                 larger(plan->n / (4 * opgen_parts_for(plan->n)), WAKING_SIZE),
                 NULL};
    // The least workspace is enough for any REDUCE or SCAN.
    return opgen_guarded(plan, 0, fold_all, &work);
}
