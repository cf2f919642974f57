// A layout's axes, in the forms that kernels take. In a template, this would be compiled again for
// each operator and type.
#include "gpu.h"

#include <string.h>

opgen_divisor opgen_divisor_of(int64_t value) {
    uint64_t d = value > 1 ? (uint64_t)value : 1;
    int shift = log2_up((int64_t)d);
    __uint128_t scaled = (__uint128_t)1 << (63 + shift);
    uint64_t reciprocal = (uint64_t)((scaled + d - 1) / d);
    return (opgen_divisor){d, reciprocal, shift, (uint32_t)((reciprocal - 1) >> 32) + 1};
}

opgen_short_divisor opgen_short_divisor_of(int64_t value) {
    uint64_t d = value > 1 ? (uint64_t)value : 1;
    int shift = log2_up((int64_t)d);
    return (opgen_short_divisor){d, (uint32_t)(((1ULL << (31 + shift)) + d - 1) / d), shift};
}

void opgen_pack_axes(const opgen_axes *axes, const int *columns, int count, void *packed,
                     size_t axis_bytes) {
    for (int axis = 0; axis < axes->rank; axis++) {
        char *to = (char *)packed + axis * axis_bytes;
        opgen_divisor extent = opgen_divisor_of(axes->extent[axis]);
        memcpy(to, &extent, sizeof extent);
        to += sizeof extent;
        for (const int *column = columns; column < columns + count; column++)
            if (*column >= 0) {
                memcpy(to, &axes->stride[axis][*column], sizeof(int64_t));
                to += sizeof(int64_t);
            }
    }
}

bool opgen_steps_by_packs(const opgen_axes *axes, uint32_t arrays, int width, int first_axis) {
    int64_t all = 0;
    for (int axis = first_axis; axis < axes->rank; axis++)
        for (uint32_t left = arrays; left; left &= left - 1)
            all |= axes->stride[axis][__builtin_ctz(left)];
    return (all & (width - 1)) == 0;
}
