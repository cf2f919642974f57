// A compilation database for editors. It has the headers too, which no build system lists.
#pragma once

#include "model/library.h"

// `folder` is where the generated files are.
void print_compile_commands(const Library *library, const char *folder);
