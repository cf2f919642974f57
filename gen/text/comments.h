// The documentation in a list's comments.
#pragma once

#include "base/source.h"

// The text of each run of /// lines, by the spelt_place() of the line that it documents.
Map read_documentation(const char *preprocessed_with_comments);
