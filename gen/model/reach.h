// Which templates the user's files can reach, as far as their words tell.
#pragma once

#include "library.h"

// The other declared INSTANCES that a unit's code may call, and so must not compile again.
Operators declared_callees(const Unit *unit, const Library *library, Map *memory);

// Reports a name in as_called(...) that the entry's files never mention.
void check_called_names(const Library *library);
