// The list's files: as the C preprocessor sees them, and as the user wrote them.
#pragma once

#include "base.h"

typedef struct {
    const char *file;
    int line;
} Place;

// The six macros of the list language.
#define ENTRY_KEYWORDS "MAP REDUCE SCAN SCATTER KERNEL INCLUDE"

// `flags` are -D and -I options. The result keeps comments, #defines and line markers.
const char *preprocess(const char *path, Strings flags);

// The line as written, without its end, or NULL if there is none.
const char *source_line(Place place);
