// Runs the preprocessor and m4. No shell is involved.
#pragma once

#include "base.h"

// Returns false if the program failed; it has then said why on our standard error.
bool run_program(Strings command, Text input, Text *output);
