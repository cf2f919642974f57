// Which entries have functors, and which of those fit a KERNEL.
#pragma once

#include "model.h"

bool has_functor(const Entry *entry);

// The scalars that it holds.
Arguments functor_members(const Entry *entry);

// Whether a SCATTER's combine needs this argument.
bool combine_uses(const Entry *entry, const Argument *argument);

// Adds an entry to `pairs` for each functor that fits. Reports its own errors.
void cross_with_functors(const Entry *kernel, Operators listed, Entries *pairs);
