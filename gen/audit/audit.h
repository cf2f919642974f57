// --audit: a list's instances, beside what a build's objects define and call.
#pragma once

#include "model/library.h"

// Prints its report, and returns whether no instance is missing.
bool audit(const Library *library, Strings objects);
