// A body that is made of clauses: state(...), combine(...), from(...) and the rest.
#pragma once

#include "model/entry.h"

// Fills entry->clauses and entry->code. Reports its own errors.
bool parse_clauses(Entry *entry);
