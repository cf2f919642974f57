// Structs of awkward sizes and alignments.
#pragma once

#include <stdint.h>

namespace shapes {

template <class Word, int Count> struct Words { Word word[Count]; };

// It is no plain aggregate, and has padding.
struct Span {
    int64_t low = INT64_MAX;
    int32_t high = INT32_MIN;
};

} // namespace shapes
