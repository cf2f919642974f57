// Entries to operators, under the rules that span entries.
#pragma once

#include "model.h"

// Groups entries by name, and crosses each KERNEL with the functors that fit it.
Operators make_operators(Entries entries);
