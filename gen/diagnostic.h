// Errors in the list. They are counted, not fatal, so that one run reports every entry's.
#pragma once

#include "source.h"

// Always returns false, for `return error_at(...)`.
PRINTF_LIKE(2) bool error_at(Place place, const char *pattern, ...);

int error_count(void);

// "; did you mean 'x'?" if one of the space-separated candidates is close to `word`, else "".
const char *suggestion(const char *word, const char *candidates);
