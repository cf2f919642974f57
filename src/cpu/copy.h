// Moving rectangles of elements between any two layouts.
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Its strides count elements.
typedef struct {
    void *first;
    int64_t across, down;
} Rectangle;

void opgen_copy_rectangle(int element_bytes, Rectangle to, Rectangle from, int64_t width,
                          int64_t height);

// To rows of OPGEN_LANES, in which the last element repeats.
void opgen_copy_padded(int element_bytes, void *to, Rectangle from, int64_t width, int64_t height);

#ifdef __cplusplus
}
#endif
