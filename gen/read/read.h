// Preprocessed text to a checked library.
#pragma once

#include "model/library.h"
#include "text/preprocess.h"

// Completes what the command line has begun. The result is whole only if no error was reported.
Library read_library(Preprocessed text, Library library);
