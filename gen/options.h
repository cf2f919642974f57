// The command line.
#pragma once

#include "model/library.h"

typedef enum {
    ACTION_WRITE,
    ACTION_CHECK,
    ACTION_LIST,
    // A build system asks for the rest, and then has the files written.
    ACTION_INPUTS,
    ACTION_OUTPUTS,
    ACTION_CFLAGS,
    ACTION_MANIFEST,
    ACTION_COMPILE_COMMANDS,
} Action;

typedef struct {
    Action action;
    const char *output_folder, *architectures;
    Strings preprocessor_flags;
    Library library; // as far as the command line goes
} Options;

// Exits after --help, --version or a mistake.
Options parse_options(int count, char **words);
