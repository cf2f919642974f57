// The .cu files that include the user's own templates, for KERNELs, INSTANCES and EXPANDs.
#pragma once

#include "library.h"

// A source file of the user's goes into one unit, with all that names it. From headers, each
// operator and each combination has a unit to itself, unless file(...) gives several one name.
// Reports its own errors.
Units make_units(const Library *library);
