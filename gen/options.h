// The command line.
#pragma once

#include "model/library.h"

typedef enum {
    ACTION_WRITE,
    ACTION_CHECK,
    ACTION_LIST,
    ACTION_VERIFY,
    ACTION_AUDIT,
    // A build system asks for the rest, and then has the files written.
    ACTION_INPUTS,
    ACTION_OUTPUTS,
    ACTION_CFLAGS,
    ACTION_MANIFEST,
    ACTION_COMPILE_COMMANDS,
} Action;

typedef struct {
    Action action;
    bool has_output_folder;
    bool has_callers; // the objects are those of --objects
    const char *architectures;
    Strings objects;
    Strings preprocessor_flags;
    Library library; // as far as the command line goes
} Options;

// Exits after --help, --version or a mistake.
Options parse_options(int count, char **words);
