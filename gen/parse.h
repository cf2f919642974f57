// Tokens to entries. An entry with an error is reported and left out.
#pragma once

#include "model.h"

Syntax parse_list(Span tokens);
