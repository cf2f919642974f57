// INSTANCES(name, clauses, declaration)
#pragma once

#include "model/entry.h"

// Completes an entry that has its name and its place. Reports its own errors.
bool parse_instances(Span after_name, Entry *entry);
