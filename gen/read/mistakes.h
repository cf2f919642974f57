// What would compile, and not do what the list says.
#pragma once

#include "model/library.h"
#include "text/lex.h"

void check_for_mistakes(const Library *library, Entries entries, const Lexed *list);
