#include "tiles.h"

#include <string.h>

static int64_t side_along(const Tiling *tiling, int axis) {
    return axis == tiling->across ? tiling->width : axis == tiling->down ? tiling->height : 1;
}

int64_t opgen_count_tiles(const Tiling *tiling) {
    int64_t count = 1;
    for (int axis = 0; axis < tiling->axes->rank; axis++)
        count *= divide_up(tiling->axes->extent[axis], side_along(tiling, axis));
    return count;
}

void opgen_find_tile(Tile *tile, const Tiling *tiling, const Arrays *arrays, int64_t number) {
    const opgen_axes *axes = tiling->axes;
    FOR_EACH_ARRAY (array, arrays)
        tile->corner.of[array->column] = 0;
    tile->corner.of[OPGEN_POSITION] = tiling->first_position;
    tile->height = 1;
    tile->index = 0;
    int64_t inside = 1;
    for (int axis = 0; axis < axes->rank; inside *= axes->extent[axis++]) {
        int64_t side = side_along(tiling, axis), own = number;
        if (axis + 1 < axes->rank) {
            int64_t count = divide_up(axes->extent[axis], side);
            own = number % count;
            number /= count;
        }
        int64_t first = own * side, length = smaller(side, axes->extent[axis] - first);
        move_place(&tile->corner, &tile->corner, arrays, axes->stride[axis], first);
        tile->index += first * inside;
        if (axis == tiling->across)
            tile->width = length;
        if (axis == tiling->down)
            tile->height = length;
    }
}

void opgen_set_line(opgen_axes *line, int64_t extent, const int64_t *strides) {
    line->rank = 1;
    line->size = line->extent[0] = extent;
    memcpy(line->stride[0], strides, sizeof line->stride[0]);
}

int opgen_longest_axis(const opgen_axes *axes, int first) {
    int longest = first;
    for (int axis = first + 1; axis < axes->rank; axis++)
        longest = axes->extent[axis] > axes->extent[longest] ? axis : longest;
    return longest;
}
