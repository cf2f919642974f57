// Preprocessed text to a checked library.
#pragma once

#include "model.h"
#include "options.h"
#include "preprocess.h"

// The result is whole only if no error was reported.
Library read_library(Preprocessed text, const Options *options);
