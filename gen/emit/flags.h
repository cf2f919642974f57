// The -I and -D options that the generated sources are compiled with.
#pragma once

#include "model/library.h"

Strings compiler_flags(const Library *library);

// NAME or NAME=VALUE. The compiler never gets a plain word such as K or width on its command line,
// since opgen's headers and CUDA's use such names. Generated files define it for the user's code.
bool is_plain_word(const char *definition);
