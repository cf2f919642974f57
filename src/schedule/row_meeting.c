// Where in shared memory a ROW's threads meet for a total: see gpu/team/cluster.cuh.
#include "row_work.h"

enum { BARRIER_BYTES = 16 };

// Takes their rooms from the front of shared memory.
static opgen_posts posts_of(int count, const opgen_row_needs *needs, opgen_row_work *work) {
    int room = count > 1 ? count * needs->state : 0;
    opgen_posts posts = {count, (int)smaller(power_below(count), WARP), work->tile_start, room};
    work->tile_start += 2 * work->teams.items * room;
    return posts;
}

void opgen_plan_meeting(const opgen_row_needs *needs, opgen_row_work *work) {
    opgen_meeting *meeting = &work->meeting;
    meeting->lanes = work->teams.team;
    meeting->rows = work->teams.items;
    work->tile_start = work->cluster > 1 ? BARRIER_BYTES : 0;
    meeting->warps = posts_of(work->parts, needs, work);
    meeting->blocks = posts_of(work->cluster, needs, work);
    work->tile_start = (int)round_up(work->tile_start, 128);
}
