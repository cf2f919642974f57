// The list's files, as the user wrote them.
#pragma once

#include "base.h"

typedef struct {
    const char *file;
    int line;
} Place;

// Why the file cannot be part of a list, or NULL.
const char *fault_of_file(const char *path);

// The line without its end, or NULL if there is none.
const char *source_line(Place place);
