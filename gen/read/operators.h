// Entries to operators, under the rules that span entries.
#pragma once

#include "model/library.h"

// Groups entries by name, and crosses those whose kind asks for that.
Operators make_operators(Entries entries);
