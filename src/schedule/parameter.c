// The members of a kernel's parameter whose types depend on the operator, as C++ lays them out.
// An empty struct takes one byte there.
#include "schedule.h"

Walked opgen_walked_in(const opgen_op *op, Group group) {
    Walked walked;
    walked.count = 0;
    for (int part = 0; part < 2; part++) {
        opgen_members members = part ? group.second : group.first;
        opgen_members left = opgen_arrays_among(op, members) | (members & 1ULL << OPGEN_POSITION);
        for (; left; left &= left - 1)
            walked.columns[walked.count++] = __builtin_ctzll(left);
    }
    return walked;
}

void opgen_put_group(Step *step, Group group) {
    size_t alignment = opgen_alignment_of(step->plan, group.first | group.second);
    char *start = reserve(step, 0, alignment);
    size_t size = opgen_bind(step->plan, group.first, start, 0);
    size = opgen_bind(step->plan, group.second, start, size);
    step->size += size ? (size + alignment - 1) & -alignment : 1;
}

static void copy_strides(int64_t *to, const Walked *walked, const int64_t *row) {
    for (int at = 0; at < walked->count; at++)
        to[at] = row[walked->columns[at]];
}

void opgen_put_strides(Step *step, Group group, const int64_t *row) {
    Walked walked = opgen_walked_in(step->plan->op, group);
    if (walked.count == 0)
        step->size++;
    else
        copy_strides(RESERVE(step, int64_t, walked.count), &walked, row);
}

// `first_axis` changes places with axis 0.
void opgen_put_axes(Step *step, Group group, const opgen_axes *axes, int first_axis) {
    Walked walked = opgen_walked_in(step->plan->op, group);
    *(int *)reserve(step, sizeof(int), alignof(opgen_divisor)) = axes->rank;
    size_t pitch = sizeof(opgen_divisor) + larger(walked.count, 1) * sizeof(int64_t);
    char *to = reserve(step, OPGEN_MAX_RANK * pitch, alignof(opgen_divisor));
    for (int at = 0; at < axes->rank; at++, to += pitch) {
        int axis = at == 0 ? first_axis : at == first_axis ? 0 : at;
        *(opgen_divisor *)to = opgen_divisor_of(axes->extent[axis]);
        copy_strides((int64_t *)(to + sizeof(opgen_divisor)), &walked, axes->stride[axis]);
    }
}

const opgen_tiling *opgen_put_tiled(Step *step, Group group) {
    Walked walked = opgen_walked_in(step->plan->op, group);
    opgen_tiling *tiles = RESERVE(step, opgen_tiling, 1);
    opgen_put_group(step, group);
    opgen_shared_tile *shared_tiles = RESERVE(step, opgen_shared_tile, larger(walked.count, 1));
    if (walked.count == 0)
        *shared_tiles = (opgen_shared_tile){0};
    opgen_cut_into_tiles(step->plan, &walked, step->config->state_bytes, tiles, shared_tiles);
    step->launch.shared_bytes = tiles->shared_bytes;
    return tiles;
}

void opgen_put_scratch(Step *step, bool is_needed) {
    opgen_scratch *scratch = RESERVE(step, opgen_scratch, 1);
    *scratch = (opgen_scratch){0};
    step->launch.scratch = is_needed ? scratch : NULL;
}

void opgen_put_look_back(Step *step, int64_t tiles, int64_t lines) {
    opgen_put_scratch(step, tiles > 1);
    size_t nodes = lines * opgen_nodes_below((uint32_t)tiles, OPGEN_TREE_LEVELS);
    step->launch.status_words = nodes * step->config->state_bytes / sizeof(uint32_t);
}
