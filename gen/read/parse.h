// Tokens to entries. An entry with an error is reported and left out.
#pragma once

#include "model/entry.h"

typedef struct {
    Entries entries;
    Headers headers;
} Syntax;

// The words that start an entry, with spaces between them.
const char *keywords(void);

Syntax parse_list(Span tokens);
