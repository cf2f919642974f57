// file(...), arch(...) and flags(...): what an entry's generated files are called and compiled
// with.
#pragma once

#include "entry.h"

// Checks the first, and sets entry->options from the others. Reports its own errors.
bool read_file_options(Entry *entry);

// With its suffix, or NULL if the entry has no file(...).
const char *chosen_file_name(const Entry *entry, Instance instance);

// Its letters, digits and underscores, with a hyphen for each run of anything else.
const char *slug(const char *text);

// nvcc's option for an architecture's machine code, or for its PTX.
const char *gencode(const char *architecture, bool is_ptx);
