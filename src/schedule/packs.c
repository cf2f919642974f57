// Whether arrays can be moved in whole, aligned packs.
#include "shapes.h"

bool opgen_steps_by_packs(const opgen_axes *axes, uint32_t arrays, int width, int first_axis) {
    int64_t all = 0;
    for (int axis = first_axis; axis < axes->rank; axis++)
        for (uint32_t left = arrays; left; left &= left - 1)
            all |= axes->stride[axis][__builtin_ctz(left)];
    return (all & (width - 1)) == 0;
}

uint32_t opgen_arrays_among(const opgen_op *op, opgen_members members) {
    uint32_t arrays = 0;
    for (uint32_t left = (uint32_t)members; left; left &= left - 1) {
        int arg = __builtin_ctz(left);
        arrays |= (uint32_t)(opgen_roles[role_of(op, arg)].extent == OPGEN_EXTENT_ELEMENT) << arg;
    }
    return arrays;
}

bool opgen_are_aligned(const opgen_plan *plan, opgen_members members, int width) {
    for (uint32_t left = opgen_arrays_among(plan->op, members); left; left &= left - 1)
        if (misalignment(plan, __builtin_ctz(left), width) != 0)
            return false;
    return true;
}

opgen_packing opgen_packing_of(const opgen_plan *plan, const opgen_axes *axes, int width,
                               bool may_realign) {
    int64_t length = axes->extent[0];
    bool realigns = may_realign && length >= (int64_t)tuned(plan)->packs_to_realign * width;
    int64_t per_row = divide_up(length + (realigns ? width - 1 : 0), width);
    int64_t packs = axes->size ? axes->size / length * per_row : 0;
    return (opgen_packing){width, realigns, opgen_divisor_of(per_row), packs};
}
