// Entries to operators, under the rules that span entries.
#pragma once

#include "model.h"

// Adds the entry to the operator of its name, or reports why not.
void add_operators(Library *library, Entries entries);
