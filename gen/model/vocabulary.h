// The words whose meaning in a body opgen knows, unless the list has taken them.
#pragma once

#include <stdbool.h>

// One of <math.h> or of opgen's helpers, which takes numbers by value and has no side effects.
bool is_pure_function(const char *word);

// Among those, one whose result has no gradient.
bool drops_gradient(const char *word);
