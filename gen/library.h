// Preprocessed text to a checked library.
#pragma once

#include "model.h"
#include "options.h"

// The result is whole only if no error was reported.
Library read_library(const char *preprocessed, const Options *options);
