// Where each array's part of a tile lies in shared memory, and in which runs it is copied.
#include "tiling_draft.h"

#include <string.h>

enum { CHUNK = OPGEN_CHUNK_BYTES };

static int64_t stride_bytes(const opgen_shared_tile *shared_tile, int axis) {
    return shared_tile->stride[axis] * shared_tile->size;
}

static int place_in_chunk(const opgen_shared_tile *shared_tile) {
    return (int)(shared_tile->origin & (CHUNK - 1));
}

// Small gaps are loaded too, since memory sends whole sectors anyway. With a stride of whole
// sectors, threads would conflict in a few banks, so there the run ends and the shared-memory tile
// gets a gap.
static bool continues_run(const Draft *draft, const opgen_shared_tile *shared_tile, int axis) {
    int64_t stride = magnitude(stride_bytes(shared_tile, axis)),
            gap = stride - shared_tile->run[0].bytes;
    if (stride % SECTOR == 0 && stride > shared_tile->size &&
        !(draft->across && axis < draft->folded_rank))
        return false;
    return shared_tile->is_stored ? gap == 0 : gap < SECTOR;
}

static opgen_run lengthened(opgen_run run, int64_t stride, int side) {
    int more = (int)magnitude(stride) * (side - 1);
    return (opgen_run){run.bytes + more, run.lead + (stride < 0 ? more : 0)};
}

// Returns the axes along which the runs repeat.
static uint32_t find_run(const Draft *draft, const Column *column) {
    opgen_shared_tile *shared_tile = column->shared_tile;
    uint32_t repeating = 0;
    shared_tile->run[0] = shared_tile->run[1] = (opgen_run){shared_tile->size, 0};
    shared_tile->run_axis = -1;
    for (int at = 0; at < draft->rank; at++) {
        int axis = column->order[at];
        shared_tile->pitch[axis] = 0;
        if (draft->side[axis] == 1 || shared_tile->stride[axis] == 0)
            continue;
        bool has_ended =
            repeating || (shared_tile->run_axis >= 0 && is_cut(draft, shared_tile->run_axis));
        if (has_ended || !continues_run(draft, shared_tile, axis)) {
            repeating |= 1U << axis;
            continue;
        }
        shared_tile->run_axis = axis;
        shared_tile->pitch[axis] = (int)shared_tile->stride[axis];
        shared_tile->run[1] = lengthened(shared_tile->run[0], stride_bytes(shared_tile, axis),
                                         last_side(draft, axis));
        shared_tile->run[0] =
            lengthened(shared_tile->run[0], stride_bytes(shared_tile, axis), draft->side[axis]);
    }
    shared_tile->run_axis = (int)larger(shared_tile->run_axis, 0);
    return repeating;
}

static bool runs_start_on_chunks(const Draft *draft, const opgen_shared_tile *shared_tile,
                                 uint32_t repeating) {
    int place = place_in_chunk(shared_tile);
    int64_t all = (place - shared_tile->run[0].lead) | (place - shared_tile->run[1].lead);
    for (int axis = 0; axis < draft->rank; axis++) {
        if (repeating >> axis & 1)
            all |= stride_bytes(shared_tile, axis);
        else if (is_cut(draft, axis))
            all |= stride_bytes(shared_tile, axis) * draft->side[axis];
    }
    return all % CHUNK == 0;
}

// The largest power of two that divides both it and a chunk.
static int alignment_of(int64_t bytes) {
    return 1 << __builtin_ctzll(bytes | CHUNK);
}

// The fewest whole elements that keep the stride's alignment and, if they can, are no multiple of a
// sector.
static int pitch_after(int bytes, int64_t stride, int size) {
    int pitch = (int)divide_up(bytes, size) * size, period = size * CHUNK / alignment_of(size);
    while ((stride - pitch) % CHUNK != 0)
        pitch += size;
    return pitch % SECTOR == 0 && period % SECTOR != 0 ? pitch + period : pitch;
}

static int longest_of(const Draft *draft, uint32_t axes) {
    int longest = axes ? __builtin_ctz(axes) : 0;
    for (; axes; axes &= axes - 1)
        if (draft->side[__builtin_ctz(axes)] > draft->side[longest])
            longest = __builtin_ctz(axes);
    return longest;
}

// Whichever way gives a thread more hops.
static opgen_copying way_to_copy(const Draft *draft, const opgen_shared_tile *shared_tile,
                                 uint32_t repeating, int runs, int chunks) {
    int lanes =
        (int)larger(power_below(OPGEN_THREADS / runs), tuned(draft->plan)->fewest_copying_lanes);
    int axis = longest_of(draft, repeating), side = draft->side[axis];
    int hop = repeating ? (int)larger(OPGEN_THREADS / (runs / side * chunks), 1) : 0;
    if (!hop || chunks / lanes >= side / hop)
        return (opgen_copying){.lanes = opgen_short_divisor_of(smaller(lanes, chunks)),
                               .starts = runs * smaller(lanes, chunks),
                               .divided_runs = runs,
                               .divided = repeating,
                               .global_hop = smaller(lanes, chunks) * CHUNK,
                               .shared_hop = (int)smaller(lanes, chunks) * CHUNK};
    return (opgen_copying){.lanes = opgen_short_divisor_of(chunks),
                           .starts = runs / side * hop * chunks,
                           .divided_runs = runs / side,
                           .divided = repeating & ~(1U << axis),
                           .hop = hop,
                           .axis = axis,
                           .pitch = shared_tile->pitch[axis] * shared_tile->size,
                           .stride = stride_bytes(shared_tile, axis),
                           .global_hop = smaller(hop, side) * stride_bytes(shared_tile, axis),
                           .shared_hop = (int)smaller(hop, side) * shared_tile->pitch[axis] *
                                         shared_tile->size};
}

// Returns its bytes. No two runs touch the same chunk.
static int lay_out(const Draft *draft, const Column *column) {
    opgen_shared_tile *shared_tile = column->shared_tile;
    uint32_t repeating = find_run(draft, column);
    int slack = runs_start_on_chunks(draft, shared_tile, repeating)
                    ? 0
                    : CHUNK - alignment_of(shared_tile->size | shared_tile->origin);
    int bytes = shared_tile->run[0].bytes, chunks = (int)divide_up(bytes + slack, CHUNK), runs = 1;
    shared_tile->has_partial_chunks = slack || (bytes | shared_tile->run[1].bytes) % CHUNK != 0;
    for (uint32_t left = repeating; left; left &= left - 1) {
        int axis = __builtin_ctz(left);
        int pitch = pitch_after(bytes + slack, stride_bytes(shared_tile, axis), shared_tile->size);
        shared_tile->pitch[axis] = pitch / shared_tile->size;
        bytes += pitch * (draft->side[axis] - 1);
        runs *= draft->side[axis];
    }
    shared_tile->copying = way_to_copy(draft, shared_tile, repeating, runs, chunks);
    return (int)divide_up(bytes + slack, CHUNK) * CHUNK;
}

static bool lie_alike(const Draft *draft, const opgen_shared_tile *a, const opgen_shared_tile *b) {
    bool alike = a->size == b->size && place_in_chunk(a) == place_in_chunk(b) &&
                 memcmp(a->run, b->run, sizeof a->run) == 0 && a->run_axis == b->run_axis;
    for (int axis = 0; axis < draft->rank; axis++)
        alike &= a->pitch[axis] == b->pitch[axis] &&
                 (stride_bytes(a, axis) - stride_bytes(b, axis)) % CHUNK == 0;
    return alike;
}

// A thread reads an element before it writes it, so an output can take the place of an input that
// lies alike. `untaken` has a bit for each input that no output has taken.
static bool takes_an_input(const Draft *draft, opgen_shared_tile *output, uint64_t *untaken) {
    for (int at = 0; at < draft->count; at++)
        if (*untaken >> at & 1 && lie_alike(draft, output, draft->columns[at].shared_tile)) {
            output->start = draft->columns[at].shared_tile->start;
            *untaken &= ~(1ULL << at);
            return true;
        }
    return false;
}

int opgen_lay_out_shared_tiles(const Draft *draft) {
    int total = 0;
    uint64_t untaken = 0;
    for (int at = 0; at < draft->count; at++) {
        opgen_shared_tile *shared_tile = draft->columns[at].shared_tile;
        if (!is_staged(shared_tile))
            continue;
        int bytes = lay_out(draft, &draft->columns[at]);
        if (!shared_tile->is_loaded && takes_an_input(draft, shared_tile, &untaken))
            continue;
        untaken |= (uint64_t)!shared_tile->is_stored << at;
        shared_tile->start = total;
        total += bytes;
    }
    return total;
}
