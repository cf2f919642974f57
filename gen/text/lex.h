// Preprocessed text to tokens.
#pragma once

#include "token.h"

typedef struct {
    const char *name;
    const char *definition; // all that follows #define
    Place place;
} Macro;

typedef struct {
    Span tokens;
    Strings files;      // that the text came from
    LIST(Macro) macros; // that it defined, on the command line too
} Lexed;

Lexed lex(const char *preprocessed);

// Of a text that opgen has made, or that is no part of the list. All are at that place.
Span tokens_of(const char *text, Place place);
