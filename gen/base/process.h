// Runs the preprocessor and m4. No shell is involved.
#pragma once

#include "base.h"

typedef struct {
    Strings command;
    Text input;
    const char *folder; // to run in, or NULL
    bool is_bounded;    // in output, memory and time, for a program that the list controls
} Program;

typedef struct {
    bool succeeded;
    Text output, errors;
} Outcome;

Outcome run_program(Program program);
