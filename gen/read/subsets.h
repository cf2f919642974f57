// --only 'NAME: condition', by which whoever builds keeps some of an entry's combinations.
#pragma once

#include "model/entry.h"

// Reports its own errors.
void keep_subsets(Entries *entries, Strings subsets);
