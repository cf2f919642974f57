// The third field of an entry: (in T x, out T y, T alpha).
#pragma once

#include "model/entry.h"

// Fills entry->arguments, given its kind and its axes. Reports its own errors.
bool parse_arguments(Span field, Entry *entry);

// An argument without its `= default`.
Span before_default(Span argument);
