// Tokens to entries. An entry with an error is reported and left out.
#pragma once

#include "model/entry.h"

typedef struct {
    Entries entries;
    Headers headers;
} Syntax;

Syntax parse_list(Span tokens);
