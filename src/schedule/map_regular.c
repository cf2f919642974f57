// A MAP whose outputs are rows of whole, aligned packs: how each of its inputs is read.
#include "shapes.h"

enum { IRREGULAR = UINT8_MAX };

static uint8_t reading_of(const opgen_plan *plan, const opgen_axes *axes, int arg, int width,
                          bool is_staged) {
    int64_t step = axes->stride[0][arg];
    bool is_aligned = misalignment(plan, arg, width) == 0 &&
                      opgen_steps_by_packs(axes, 1U << arg, width, is_staged ? 2 : 1);
    if (is_staged)
        return axes->stride[1][arg] == 1 && (step | axes->extent[1]) % width == 0 && is_aligned
                   ? OPGEN_READ_TRANSPOSED
                   : IRREGULAR;
    if (step == 1)
        return is_aligned ? OPGEN_READ_WHOLE : OPGEN_READ_UNALIGNED;
    return step == 0 ? OPGEN_READ_BROADCAST : IRREGULAR;
}

// Returns whether there is room for the input's tile.
static bool stage(const opgen_plan *plan, int arg, int elements, opgen_regular_shape *shape) {
    int end = shape->shared_bytes + elements * (int)size_of(plan, arg);
    if (end > opgen_queue_device(plan->queue)->shared_bytes)
        return false;
    shape->tile_start[arg] = shape->shared_bytes;
    shape->shared_bytes = end;
    return true;
}

static bool choose_readings(const opgen_plan *plan, const opgen_layout *layout,
                            const opgen_config *config, opgen_regular_shape *shape) {
    shape->shared_bytes = 0;
    for (int arg = 0; arg < plan->op->arg_count; arg++) {
        if (!is_walked(plan->op, arg))
            continue;
        bool is_staged =
            layout->transposed >> arg & 1 && stage(plan, arg, config->stage_size, shape);
        uint8_t own = reading_of(plan, &layout->kept, arg, config->width, is_staged);
        if (is_written(plan->op, arg) ? own != OPGEN_READ_WHOLE : own == IRREGULAR)
            return false;
        shape->reading[arg] = own;
    }
    return true;
}

// Returns zero if they would be a quarter empty.
static int64_t count_tiles(const opgen_axes *axes, const opgen_config *config,
                           opgen_regular_shape *shape) {
    int elements = config->depth * OPGEN_THREADS * config->width;
    int sides[] = {config->tile, elements / config->tile};
    int64_t tiles = axes->size / axes->extent[0] / axes->extent[1];
    for (int axis = 0; axis < 2; axis++) {
        shape->tiles[axis] = opgen_divisor_of(divide_up(axes->extent[axis], sides[axis]));
        tiles *= (int64_t)shape->tiles[axis].value;
    }
    return tiles * elements <= axes->size * 4 / 3 ? tiles : 0;
}

int64_t opgen_shape_regular(const opgen_plan *plan, const opgen_layout *layout,
                            const opgen_config *config, opgen_regular_shape *shape) {
    const opgen_axes *axes = &layout->kept;
    int64_t packs = axes->size / config->width;
    if (axes->extent[0] % config->width != 0 || axes->size <= 1 || packs > INT32_MAX ||
        is_forced(plan, OPGEN_FORCE_TILES | OPGEN_FORCE_ALONG) ||
        !choose_readings(plan, layout, config, shape))
        return 0;
    return shape->shared_bytes ? count_tiles(axes, config, shape)
                               : divide_up(packs, (int64_t)config->depth * config->threads);
}
