// Where in shared memory a ROW's threads leave their partials: see gpu/block/cluster.cuh.
#include "row_work.h"

enum { BARRIER_BYTES = 16 };

// Takes their rooms from the front of shared memory.
static opgen_partial_slots slots_of(int count, const opgen_row_needs *needs, opgen_row_work *work) {
    int capacity = count > 1 ? count * needs->state : 0;
    opgen_partial_slots slots = {count, (int)smaller(power_below(count), WARP), work->tile_start,
                                 capacity};
    work->tile_start += 2 * work->thread_groups.items * capacity;
    return slots;
}

void opgen_plan_cluster_reduction(const opgen_row_needs *needs, opgen_row_work *work) {
    opgen_cluster_reduction *reduction = &work->reduction;
    reduction->lanes = work->thread_groups.group_size;
    reduction->rows = work->thread_groups.items;
    work->tile_start = work->cluster > 1 ? BARRIER_BYTES : 0;
    reduction->warps = slots_of(work->parts, needs, work);
    reduction->blocks = slots_of(work->cluster, needs, work);
    work->tile_start = (int)round_up(work->tile_start, 128);
}
