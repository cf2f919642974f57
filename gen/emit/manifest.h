// All that a build system must know: which files there are, and how to compile them.
#pragma once

#include "model/library.h"

// Lines of a key and a value; docs/building.md lists the keys. With no list, the flags alone.
// `architectures` is such as "80,90", or empty for the default.
void print_manifest(const Library *library, const char *architectures);
