// Shows rectangles of a call's arrays to a loop as contiguous rows. An array that is not so in
// memory, or that is converted, passes through a buffer.
#pragma once

#include "formats.h"
#include "workspace.h"

#include <opgen/cpu/drivers.h>

static inline int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t divide_up(int64_t dividend, int64_t divisor) {
    return (dividend + divisor - 1) / divisor;
}

typedef struct {
    int column; // of strides, and of a sheet
    int size;   // of an element in memory
    char *data; // NULL for the position, whose offsets are its values
    bool is_read, is_written;
    Conversion conversion;
    const opgen_inner_axes *inner; // of a small array, or NULL
} Array;

static inline int staged_size(const Array *array) {
    return array->conversion.widen ? (int)sizeof(float) : array->size;
}

typedef struct {
    int count;
    Array at[OPGEN_POSITION + 1];
} Arrays;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH_ARRAY(array, arrays)                                                              \
    for (const Array *array = (arrays)->at; array < (arrays)->at + (arrays)->count; array++)
// NOLINTEND(bugprone-macro-parentheses)

// An offset in elements for each column.
typedef struct {
    int64_t of[OPGEN_POSITION + 1];
} Place;

extern const int64_t opgen_no_strides[OPGEN_POSITION + 1];

// Adds the arguments of that extent.
void opgen_add_arrays(Arrays *arrays, const opgen_plan *plan, opgen_extent extent);

// The arrays with a value for each element, and the position if it is used.
void opgen_list_elements(Arrays *arrays, const opgen_plan *plan);

static inline void move_place(Place *to, const Place *from, const Arrays *arrays,
                              const int64_t *strides, int64_t steps) {
    FOR_EACH_ARRAY (array, arrays)
        to->of[array->column] = from->of[array->column] + steps * strides[array->column];
}

typedef enum {
    FORM_ROWS,   // each is contiguous, wherever it lies
    FORM_FLAT,   // each follows the last
    FORM_PADDED, // each has OPGEN_LANES
} Form;

typedef struct {
    Form form;
    const int64_t *across, *down; // strides
    int64_t flat_width;
} Shape;

typedef struct {
    char *ready;                     // for the loop; NULL if the array is used where it lies
    char *raw;                       // as it is in memory, before conversion
    int64_t offset, width, height;   // of what it holds
    int64_t inner[OPGEN_INNER_RANK]; // strides. Each item of a small array has a plane of its own
} Buffer;

typedef struct {
    const Arrays *arrays;
    Shape shape;
    bool is_used; // by any array
    int64_t room; // the most elements of a rectangle
    Buffer buffers[OPGEN_POSITION + 1];
} Stage;

// A multiple of 64.
int64_t opgen_room_for(const Arrays *arrays, Shape shape);

void opgen_set_stage(Workspace *space, Stage *stage, const Arrays *arrays, Shape shape);

// Reads the inputs. Sets where each array's rows start, and the elements from one to the next.
void opgen_fetch(Stage *stage, const Place *corner, int64_t width, int64_t height,
                 opgen_sheet *sheet, int64_t *pitch);

// Writes the outputs of what was fetched last.
void opgen_deliver(const Stage *stage);
