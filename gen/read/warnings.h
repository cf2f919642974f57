// What builds, and most likely does not do what its author meant.
#pragma once

#include "model/library.h"
#include "text/lex.h"

void print_warnings(const Library *library, Entries entries, const Lexed *list);
