// The list, by way of the C preprocessor.
#pragma once

#include "base/base.h"

// A preprocessor that keeps comments takes them for tokens, which can change what a list means. So
// the text that has them serves for documentation alone.
typedef struct {
    const char *code, *with_comments;
} Preprocessed;

// Both have line markers. Exits on an error.
Preprocessed preprocess(const char *path, Strings flags);
