// The list as the C preprocessor sees it.
#pragma once

#include "base.h"

// `flags` are -D and -I options. The result keeps comments, #defines and line markers.
const char *preprocess(const char *path, Strings flags);
