// The command line.
#pragma once

#include "base.h"

typedef enum {
    ACTION_WRITE,
    ACTION_CHECK,
    ACTION_LIST,
    ACTION_INPUTS,
    ACTION_OUTPUTS,
    ACTION_CFLAGS
} Action;

typedef struct {
    Action action;
    const char *list_path;
    const char *output_folder;
    const char *prefix;
    bool has_cuda;
    Strings preprocessor_flags;
    Strings include_folders, definitions;
} Options;

// Exits after --help, --version or a mistake.
Options parse_options(int count, char **words);
