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
