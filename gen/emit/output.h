// Writes generated files so that a build redoes as little as it can, and trusts nothing half done.
#pragma once

#include "render.h"

// It also removes those that an earlier run wrote for this library, and that it no longer has.
void write_files(const Library *library, Files files);

// Whether the above would change anything that matters. It names each such file.
bool are_stale(const Library *library, Files files);
