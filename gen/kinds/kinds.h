// The kinds, by their keywords.
#pragma once

#include "model/kind.h"

const Kind *find_kind(const char *keyword); // or NULL
const char *kind_names(void);               // with spaces between them
