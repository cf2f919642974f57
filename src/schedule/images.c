// Where each array's part of a box lies in shared memory, and in which runs it is copied.
#include "draft.h"

#include <string.h>

enum { CHUNK = OPGEN_CHUNK_BYTES };

static int64_t stride_bytes(const opgen_image *image, int axis) {
    return image->stride[axis] * image->size;
}

static int place_in_chunk(const opgen_image *image) {
    return (int)(image->origin & (CHUNK - 1));
}

// Small gaps are loaded too, since memory sends whole sectors anyway. With a stride of whole
// sectors, threads would meet in a few banks, so there the run ends and the image gets a gap.
static bool continues_run(const Draft *draft, const opgen_image *image, int axis) {
    int64_t stride = magnitude(stride_bytes(image, axis)), gap = stride - image->run[0].bytes;
    if (stride % SECTOR == 0 && stride > image->size &&
        !(draft->across && axis < draft->folded_rank))
        return false;
    return image->is_stored ? gap == 0 : gap < SECTOR;
}

static opgen_run lengthened(opgen_run run, int64_t stride, int side) {
    int more = (int)magnitude(stride) * (side - 1);
    return (opgen_run){run.bytes + more, run.lead + (stride < 0 ? more : 0)};
}

// Returns the axes along which the runs repeat.
static uint32_t find_run(const Draft *draft, const Column *column) {
    opgen_image *image = column->image;
    uint32_t repeating = 0;
    image->run[0] = image->run[1] = (opgen_run){image->size, 0};
    image->run_axis = -1;
    for (int at = 0; at < draft->rank; at++) {
        int axis = column->order[at];
        image->pitch[axis] = 0;
        if (draft->side[axis] == 1 || image->stride[axis] == 0)
            continue;
        bool has_ended = repeating || (image->run_axis >= 0 && is_cut(draft, image->run_axis));
        if (has_ended || !continues_run(draft, image, axis)) {
            repeating |= 1U << axis;
            continue;
        }
        image->run_axis = axis;
        image->pitch[axis] = (int)image->stride[axis];
        image->run[1] =
            lengthened(image->run[0], stride_bytes(image, axis), last_side(draft, axis));
        image->run[0] = lengthened(image->run[0], stride_bytes(image, axis), draft->side[axis]);
    }
    image->run_axis = (int)larger(image->run_axis, 0);
    return repeating;
}

static bool runs_start_on_chunks(const Draft *draft, const opgen_image *image, uint32_t repeating) {
    int place = place_in_chunk(image);
    int64_t all = (place - image->run[0].lead) | (place - image->run[1].lead);
    for (int axis = 0; axis < draft->rank; axis++) {
        if (repeating >> axis & 1)
            all |= stride_bytes(image, axis);
        else if (is_cut(draft, axis))
            all |= stride_bytes(image, axis) * draft->side[axis];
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
static opgen_copying way_to_copy(const Draft *draft, const opgen_image *image, uint32_t repeating,
                                 int runs, int chunks) {
    int lanes = (int)larger(power_below(OPGEN_THREADS / runs), OPGEN_FEWEST_COPYING_LANES);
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
                           .pitch = image->pitch[axis] * image->size,
                           .stride = stride_bytes(image, axis),
                           .global_hop = smaller(hop, side) * stride_bytes(image, axis),
                           .shared_hop =
                               (int)smaller(hop, side) * image->pitch[axis] * image->size};
}

// Returns its bytes. No two runs touch the same chunk.
static int lay_out(const Draft *draft, const Column *column) {
    opgen_image *image = column->image;
    uint32_t repeating = find_run(draft, column);
    int slack = runs_start_on_chunks(draft, image, repeating)
                    ? 0
                    : CHUNK - alignment_of(image->size | image->origin);
    int bytes = image->run[0].bytes, chunks = (int)divide_up(bytes + slack, CHUNK), runs = 1;
    image->has_partial_chunks = slack || (bytes | image->run[1].bytes) % CHUNK != 0;
    for (uint32_t left = repeating; left; left &= left - 1) {
        int axis = __builtin_ctz(left);
        int pitch = pitch_after(bytes + slack, stride_bytes(image, axis), image->size);
        image->pitch[axis] = pitch / image->size;
        bytes += pitch * (draft->side[axis] - 1);
        runs *= draft->side[axis];
    }
    image->copying = way_to_copy(draft, image, repeating, runs, chunks);
    return (int)divide_up(bytes + slack, CHUNK) * CHUNK;
}

static bool lie_alike(const Draft *draft, const opgen_image *a, const opgen_image *b) {
    bool alike = a->size == b->size && place_in_chunk(a) == place_in_chunk(b) &&
                 memcmp(a->run, b->run, sizeof a->run) == 0 && a->run_axis == b->run_axis;
    for (int axis = 0; axis < draft->rank; axis++)
        alike &= a->pitch[axis] == b->pitch[axis] &&
                 (stride_bytes(a, axis) - stride_bytes(b, axis)) % CHUNK == 0;
    return alike;
}

// A thread reads an element before it writes it, so an output can take the place of an input that
// lies alike. `untaken` has a bit for each input that no output has taken.
static bool takes_an_input(const Draft *draft, opgen_image *output, uint64_t *untaken) {
    for (int at = 0; at < draft->count; at++)
        if (*untaken >> at & 1 && lie_alike(draft, output, draft->columns[at].image)) {
            output->start = draft->columns[at].image->start;
            *untaken &= ~(1ULL << at);
            return true;
        }
    return false;
}

int opgen_lay_out_images(const Draft *draft) {
    int total = 0;
    uint64_t untaken = 0;
    for (int at = 0; at < draft->count; at++) {
        opgen_image *image = draft->columns[at].image;
        if (!is_staged(image))
            continue;
        int bytes = lay_out(draft, &draft->columns[at]);
        if (!image->is_loaded && takes_an_input(draft, image, &untaken))
            continue;
        untaken |= (uint64_t)!image->is_stored << at;
        image->start = total;
        total += bytes;
    }
    return total;
}
