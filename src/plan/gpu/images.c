// Where each array's part of a box lies in shared memory, and in which runs it is copied.
#include "draft.h"

enum { CHUNK = OPGEN_CHUNK_BYTES, SECTOR = 32 };

static int64_t stride_bytes(const opgen_image *image, int axis) {
    return image->stride[axis] * image->size;
}

// Small gaps are loaded too, since memory sends whole sectors anyway. With a stride of whole
// sectors, threads would meet in a few banks, so there the run ends and the image gets a gap.
static bool continues_run(const opgen_image *image, int axis) {
    int64_t stride = magnitude(stride_bytes(image, axis)), gap = stride - image->run[0].bytes;
    if (stride % SECTOR == 0)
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
        if (has_ended || !continues_run(image, axis)) {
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
    int64_t all = (image->origin - image->run[0].lead) | (image->origin - image->run[1].lead);
    for (int axis = 0; axis < draft->rank; axis++) {
        if (repeating >> axis & 1)
            all |= stride_bytes(image, axis);
        else if (is_cut(draft, axis))
            all |= stride_bytes(image, axis) * draft->side[axis];
    }
    return all % CHUNK == 0;
}

// The least that keeps the stride's alignment, and is no multiple of a sector.
static int pitch_after(int bytes, int64_t stride) {
    int pitch = bytes + (int)((stride - bytes) & (CHUNK - 1));
    return pitch % SECTOR == 0 ? pitch + CHUNK : pitch;
}

// Returns its bytes. No two runs touch the same chunk.
static int lay_out(const Draft *draft, const Column *column) {
    opgen_image *image = column->image;
    uint32_t repeating = find_run(draft, column);
    int slack = runs_start_on_chunks(draft, image, repeating) ? 0 : CHUNK - image->size;
    int bytes = image->run[0].bytes;
    image->has_partial_chunks = slack || (bytes | image->run[1].bytes) % CHUNK != 0;
    image->chunks = opgen_short_divisor_of(divide_up(bytes + slack, CHUNK));
    image->runs[0] = image->runs[1] = 1;
    image->outer_axis = 0;
    for (uint32_t left = repeating; left; left &= left - 1) {
        int axis = image->outer_axis = __builtin_ctz(left);
        int pitch = pitch_after(bytes + slack, stride_bytes(image, axis));
        image->pitch[axis] = pitch / image->size;
        image->runs[1] = image->runs[0] * last_side(draft, axis);
        image->runs[0] *= draft->side[axis];
        bytes += pitch * (draft->side[axis] - 1);
    }
    image->middle = repeating & ~(1U << image->outer_axis);
    return (int)divide_up(bytes + slack, CHUNK) * CHUNK;
}

int opgen_lay_out_images(const Draft *draft, bool has_spares) {
    int total = 0;
    for (const Column *column = draft->columns; column < draft->columns + draft->count; column++) {
        opgen_image *image = column->image;
        if (!is_staged(image))
            continue;
        int bytes = lay_out(draft, column);
        image->start = total;
        image->spare = has_spares && image->is_loaded ? bytes : 0;
        total += bytes + image->spare;
    }
    return total;
}
