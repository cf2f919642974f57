// The generator is short-lived, so nothing is freed before exit. Running out ends it.
#pragma once

#include <stddef.h>

void *allocate(size_t bytes); // zeroed

// Moves NULL, or a block from either function, to a larger one whose new bytes are not zeroed.
void *enlarge(void *block, size_t old_bytes, size_t bytes);
