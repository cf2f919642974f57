// The user's C++: the little that opgen reads from it, and its way back from tokens to text.
#pragma once

#include "token.h"

// Whether `name` is used outside the reach of any declaration of it within the code.
bool uses_outer_name(Span code, const char *name);

bool mentions(Span code, const char *word);

typedef struct {
    int indent;
    bool wrap_literals; // write 0.5 as literal_t(0.5)
} CodeStyle;

// Keeps the line breaks, and starts with a #line, so that compilers blame the list.
const char *code_text(Span code, CodeStyle style);

bool has_unsuffixed_literal(Span code);
