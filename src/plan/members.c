// A call's operands as the members of a C++ `group`. kernel/arguments.hpp has their types.
#include "planner.h"

#include <string.h>

typedef struct {
    const void *bytes;
    size_t size, alignment;
} Value;

// For a value that is not among the operands as it is.
typedef union {
    int64_t integer;
    float single[2];
    double pair[2];
    struct {
        const char *const **failure, *const *messages;
        bool is_muted;
    } requirements;
    struct {
        const void *data;
        int64_t strides[OPGEN_INNER_RANK];
    } small_array;
} Buffer;

static Value value_of_scalar(const opgen_plan *plan, int arg, Buffer *buffer) {
    const opgen_operand *operand = &plan->operands[arg];
    const opgen_struct *layout = opgen_struct_at(plan->op, plan->types + arg);
    if (layout)
        return (Value){operand->data, layout->size, layout->alignment};
    const struct opgen_type_info *type = &opgen_types[plan->types[arg]];
    size_t parts = type->class == OPGEN_CLASS_COMPLEX ? 2 : 1, size = type->bits / 8;
    if ((parts == 1 && !opgen_is_real(type->class)) || size / parts == sizeof(double))
        return (Value){operand, size, size / parts}; // an integer's low bytes come first
    memcpy(buffer->pair, operand, sizeof buffer->pair);
    *buffer = (Buffer){.single = {(float)buffer->pair[0], (float)buffer->pair[1]}};
    return (Value){buffer, parts * sizeof(float), sizeof(float)};
}

static Value value_of_implicit(const opgen_plan *plan, int member, Buffer *buffer) {
    if (member == OPGEN_REQUIREMENTS) {
        *buffer = (Buffer){.requirements = {opgen_queue_device(plan->queue)->failure,
                                            plan->op->requirements, false}};
        return (Value){buffer, sizeof buffer->requirements, sizeof(void *)};
    }
    if (member == OPGEN_POSITION)
        buffer->integer = plan->layout ? plan->layout->first_position : 0;
    else if (member == OPGEN_COUNT)
        buffer->integer = plan->whole ? plan->whole : plan->n;
    else
        buffer->integer = plan->operands[output_with(plan->op, OPGEN_EXTENT_WHOLE)].size;
    return (Value){buffer, sizeof(int64_t), sizeof(int64_t)};
}

static Value value_of_small_array(const opgen_plan *plan, int arg, Buffer *buffer) {
    buffer->small_array.data = plan->operands[arg].data;
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): such a plan has a layout.
    memcpy(buffer->small_array.strides, plan->layout->inner[arg].stride,
           sizeof buffer->small_array.strides);
    return (Value){buffer, sizeof buffer->small_array, sizeof(void *)};
}

static Value value_of(const opgen_plan *plan, int member, Buffer *buffer) {
    if (member >= OPGEN_MAX_ARGS)
        return value_of_implicit(plan, member, buffer);
    if (is_among(plan->op->small, member))
        return value_of_small_array(plan, member, buffer);
    if (has_extent(plan->op, member, OPGEN_EXTENT_NONE))
        return value_of_scalar(plan, member, buffer);
    return (Value){&plan->operands[member], sizeof(opgen_operand), sizeof(void *)}; // a `table`
}

// Most members are, so those go by a shorter way.
static bool is_pointer(const opgen_plan *plan, int member) {
    return member < OPGEN_MAX_ARGS && !has_extent(plan->op, member, OPGEN_EXTENT_NONE) &&
           !has_extent(plan->op, member, OPGEN_EXTENT_WHOLE) && !is_among(plan->op->small, member);
}

static size_t write_value(Value value, char *group, size_t offset) {
    offset = (offset + value.alignment - 1) & -value.alignment;
    memcpy(group + offset, value.bytes, value.size);
    return offset + value.size;
}

size_t opgen_alignment_of(const opgen_plan *plan, opgen_members members) {
    size_t largest = 1;
    for (; members; members &= members - 1) {
        int member = __builtin_ctzll(members);
        Buffer buffer;
        size_t alignment =
            is_pointer(plan, member) ? sizeof(void *) : value_of(plan, member, &buffer).alignment;
        largest = alignment > largest ? alignment : largest;
    }
    return largest;
}

size_t opgen_bind(const opgen_plan *plan, opgen_members members, void *group, size_t offset) {
    for (; members; members &= members - 1) {
        int member = __builtin_ctzll(members);
        Buffer buffer;
        offset = is_pointer(plan, member)
                     ? write_value((Value){&plan->operands[member], sizeof(void *), sizeof(void *)},
                                   group, offset)
                     : write_value(value_of(plan, member, &buffer), group, offset);
    }
    return offset;
}
