// Entries to operators, under the rules that span entries.
#pragma once

#include "model/library.h"

// Groups entries by name, crosses those that take a functor, and sets the library's operators and
// templates.
void make_operators(Entries entries, Library *library);

// Adds the operators of entries that opgen has derived from those.
void add_derived_operators(Entries entries, Library *library);
