// Tokens to entries. An entry with an error is reported and left out.
#pragma once

#include "model/library.h"

// GRADIENT(name), with `wrt(...)` or the name of an operator that is written by hand.
typedef struct {
    Place place;
    const Token *name, *by_hand;
    Spans wanted; // none stands for all
} Gradient;

typedef LIST(Gradient) Gradients;

typedef struct {
    Entries entries;
    Gradients gradients;
    Headers headers;
    Structs structs;
    const char *prefix;
} Syntax;

// The words that start an entry, with spaces between them.
const char *keywords(void);

Syntax parse_list(Span tokens, const char *prefix);
