// The lines by which the preprocessor says where its text came from: # 12 "ops.def" 1
#pragma once

#include "base/source.h"

typedef struct {
    Place place;          // of the next line
    bool enters, returns; // into an included file, or from one
} Marker;

bool read_marker(const char *line, Marker *marker);

// Such as <command-line>.
bool is_built_in(const char *file);
