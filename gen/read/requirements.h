// require(condition, "message"), in any body or clause.
#pragma once

#include "model/headers.h"

// Rewrites each as opgen_require(condition, number), and notes its message. Reports its own errors.
void read_requirements(Entries entries, const HeaderWords *taken);
