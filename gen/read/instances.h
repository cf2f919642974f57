// INSTANCES and EXPAND, the entries that make no operator but text for the user's own templates.
#pragma once

#include "model/library.h"

// Reads all that follows the entry's name. Both report their own errors.
bool parse_instances(Span after_name, Entry *entry);

// Once the entries of one name are together.
void check_keys(const Operator *op);
