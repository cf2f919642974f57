#include "stage.h"

#include "../plan/planner.h"
#include "copy.h"

enum { STAGE_BYTES = 32 << 10 }; // which stay in the L1 cache, or close
enum { ROOM_IN_PLACE = 1 << 15 };

const int64_t opgen_no_strides[OPGEN_POSITION + 1] = {0};

void opgen_add_arrays(Arrays *arrays, const opgen_plan *plan, opgen_extent extent) {
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (has_extent(plan->op, arg, extent))
            arrays->at[arrays->count++] = (Array){
                .column = arg,
                .size = (int)size_of(plan, arg),
                .data = (char *)plan->operands[arg].data,
                .is_read = role_of(plan->op, arg) != OPGEN_OUT,
                .is_written = is_written(plan->op, arg),
                .conversion = opgen_conversion_of(plan->types[arg]),
                .inner = is_among(plan->op->small, arg) ? &plan->layout->inner[arg] : NULL,
            };
}

void opgen_list_elements(Arrays *arrays, const opgen_plan *plan) {
    arrays->count = 0;
    opgen_add_arrays(arrays, plan, OPGEN_EXTENT_ELEMENT);
    if (plan->op->uses_position)
        arrays->at[arrays->count++] =
            (Array){.column = OPGEN_POSITION, .size = sizeof(int64_t), .is_read = true};
}

static bool is_used_in_place(const Array *array, const Shape *shape) {
    int column = array->column;
    return shape->form != FORM_PADDED && column != OPGEN_POSITION && !array->conversion.widen &&
           shape->across[column] == 1 &&
           (shape->form == FORM_ROWS || shape->down[column] == shape->flat_width);
}

static int converted_size(const Array *array) {
    return array->conversion.widen ? sizeof(float) : 0;
}

static int64_t count_items(const Array *array) {
    return array->inner ? array->inner->count : 1;
}

// Of one element, in all the buffers.
static int64_t count_bytes(const Arrays *arrays, const Shape *shape) {
    int64_t bytes = 0;
    FOR_EACH_ARRAY (array, arrays)
        if (!is_used_in_place(array, shape))
            bytes += count_items(array) * (array->size + converted_size(array));
    return bytes;
}

int64_t opgen_room_for(const Arrays *arrays, Shape shape) {
    int64_t bytes = count_bytes(arrays, &shape);
    return bytes ? larger(STAGE_BYTES / bytes & -64, 64) : ROOM_IN_PLACE;
}

static void space_planes(Buffer *buffer, const opgen_inner_axes *inner, int64_t room) {
    for (int axis = inner->rank - 1; axis >= 0; room *= inner->extent[axis--])
        buffer->inner[axis] = room;
}

void opgen_set_stage(Workspace *space, Stage *stage, const Arrays *arrays, Shape shape) {
    stage->arrays = arrays;
    stage->shape = shape;
    stage->room = opgen_room_for(arrays, shape);
    char *const memory = take(space, stage->room * count_bytes(arrays, &shape)), *free = memory;
    FOR_EACH_ARRAY (array, arrays) {
        Buffer *buffer = &stage->buffers[array->column];
        *buffer = (Buffer){0};
        if (is_used_in_place(array, &shape))
            continue;
        int64_t values = stage->room * count_items(array);
        buffer->ready = free;
        buffer->raw = free + values * converted_size(array);
        free = buffer->raw + values * array->size;
        if (array->inner)
            space_planes(buffer, array->inner, stage->room);
    }
    stage->is_used = free > memory;
}

static int64_t pitch_of(const Stage *stage, const Buffer *buffer) {
    return stage->shape.form == FORM_PADDED ? OPGEN_LANES : buffer->width;
}

static Rectangle in_memory(const Stage *stage, const Array *array, const Buffer *buffer) {
    return (Rectangle){array->data + buffer->offset * array->size,
                       stage->shape.across[array->column], stage->shape.down[array->column]};
}

static void count_positions(const Stage *stage, const Buffer *buffer) {
    int64_t across = stage->shape.across[OPGEN_POSITION], down = stage->shape.down[OPGEN_POSITION];
    int64_t pitch = pitch_of(stage, buffer), width = buffer->width;
    for (int64_t y = 0; y < buffer->height; y++) {
        int64_t *row = (int64_t *)buffer->ready + y * pitch, next = buffer->offset + y * down;
        for (int64_t x = 0; x < width; x++, next += across)
            row[x] = next;
        for (int64_t x = width; x < pitch; x++)
            row[x] = next - across;
    }
}

// Such rows are converted straight from memory, and to it.
static bool has_long_rows(const Stage *stage, const Array *array, const Buffer *buffer) {
    return array->conversion.widen && stage->shape.across[array->column] == 1 &&
           buffer->width >= OPGEN_LANES;
}

static void read_into(const Buffer *buffer, const Stage *stage, const Array *array) {
    Rectangle source = in_memory(stage, array, buffer);
    int64_t pitch = pitch_of(stage, buffer);
    if (has_long_rows(stage, array, buffer)) {
        for (int64_t y = 0; y < buffer->height; y++)
            array->conversion.widen((float *)buffer->ready + y * pitch,
                                    (char *)source.first + y * source.down * array->size, pitch);
        return;
    }
    if (pitch > buffer->width)
        opgen_copy_padded(array->size, buffer->raw, source, buffer->width, buffer->height);
    else
        opgen_copy_rectangle(array->size, (Rectangle){buffer->raw, 1, pitch}, source, pitch,
                             buffer->height);
    if (array->conversion.widen)
        array->conversion.widen(buffer->ready, buffer->raw, pitch * buffer->height);
}

static void write_from(const Buffer *buffer, const Stage *stage, const Array *array) {
    Rectangle target = in_memory(stage, array, buffer);
    int64_t pitch = pitch_of(stage, buffer);
    if (has_long_rows(stage, array, buffer)) {
        for (int64_t y = 0; y < buffer->height; y++)
            array->conversion.narrow((char *)target.first + y * target.down * array->size,
                                     (float *)buffer->ready + y * pitch, pitch);
        return;
    }
    if (array->conversion.narrow)
        array->conversion.narrow(buffer->raw, buffer->ready, pitch * buffer->height);
    opgen_copy_rectangle(array->size, target, (Rectangle){buffer->raw, 1, pitch}, buffer->width,
                         buffer->height);
}

static void copy_planes(void (*copy)(const Buffer *, const Stage *, const Array *),
                        const Stage *stage, const Array *array) {
    const Buffer *buffer = &stage->buffers[array->column];
    const opgen_inner_axes *inner = array->inner;
    if (!inner)
        copy(buffer, stage, array);
    for (int64_t item = 0; inner && item < inner->count; item++) {
        Buffer plane = *buffer;
        plane.ready += item * stage->room * staged_size(array);
        plane.raw += item * stage->room * array->size;
        for (int64_t axis = inner->rank - 1, left = item; axis >= 0; left /= inner->extent[axis--])
            plane.offset += left % inner->extent[axis] * inner->stride[axis];
        copy(&plane, stage, array);
    }
}

// An input is not read again if it is there already, as a broadcast one often is.
static void hold(Stage *stage, const Array *array, int64_t offset, int64_t width, int64_t height) {
    Buffer *buffer = &stage->buffers[array->column];
    if (!array->is_written && buffer->offset == offset && buffer->width == width &&
        buffer->height >= height)
        return;
    buffer->offset = offset, buffer->width = width, buffer->height = height;
    if (array->column == OPGEN_POSITION)
        count_positions(stage, buffer);
    else if (array->is_read)
        copy_planes(read_into, stage, array);
}

void opgen_fetch(Stage *stage, const Place *corner, int64_t width, int64_t height,
                 opgen_sheet *sheet, int64_t *pitch) {
    FOR_EACH_ARRAY (array, stage->arrays) {
        int column = array->column;
        const Buffer *buffer = &stage->buffers[column];
        pitch[column] = stage->shape.down[column];
        if (array->inner)
            sheet->inner[column] = buffer->ready ? buffer->inner : array->inner->stride;
        if (!buffer->ready) {
            sheet->at[column] = array->data + corner->of[column] * array->size;
            continue;
        }
        bool is_one_row = pitch[column] == 0 && stage->shape.form != FORM_FLAT;
        hold(stage, array, corner->of[column], width, is_one_row ? 1 : height);
        sheet->at[column] = buffer->ready;
        pitch[column] = is_one_row ? 0 : pitch_of(stage, buffer);
    }
}

void opgen_deliver(const Stage *stage) {
    FOR_EACH_ARRAY (array, stage->arrays)
        if (array->is_written && stage->buffers[array->column].ready)
            copy_planes(write_from, stage, array);
}
