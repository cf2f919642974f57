// The body of every kind but MAP: state(...), combine(...), from(...) and the rest.
#pragma once

#include "model.h"

// Fills the entry's clauses and what follows from them. Reports its own errors.
bool parse_clauses(Entry *entry);
