// An output that folds, as in `out folded(add, w) T dw`.
#pragma once

#include "model/entry.h"

// Takes `folded(...)` out of an argument's words, if it follows their role.
bool take_folded(Span *words, Argument *argument);

// Once all the arguments have been read.
bool check_folded(Entry *entry);
