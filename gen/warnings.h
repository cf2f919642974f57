// What builds, and most likely does not do what its author meant.
#pragma once

#include "lex.h"
#include "model.h"

void print_warnings(const Library *library, Entries entries, const Lexed *list);
