// The brackets of an argument that is a small array, such as `in T x[2]`.
#pragma once

#include "model/entry.h"

// Each reports its own errors. The first takes any brackets off the end of the words.
bool take_extents(Span *words, Argument *argument, const Entry *entry);
bool check_small_arrays(const Entry *entry);
