// The .cu files that include the user's own templates, for KERNELs and for INSTANCES.
#pragma once

#include "library.h"

// A source file of the user's goes into one unit, with all that names it. From headers, each
// operator and each combination of an INSTANCES has a unit to itself.
Units make_units(const Library *library);
