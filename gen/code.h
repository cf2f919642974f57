// The user's C++: the little that opgen reads from it, and its way back from tokens to text.
#pragma once

#include "token.h"

bool mentions(Span code, const char *word);

// What `load` and `combine` hold: statements, if any, then expressions.
typedef struct {
    Span statements, values;
} Formula;

Formula split_formula(Span clause);

// Keeps the line breaks, and starts with a #line, so that compilers blame the list. `opening` goes
// before the first token.
const char *code_text(Span code, const char *opening);

const char *line_directive(Place place);

// Text of opgen's own, which stands for something that the entry at `place` implies.
const char *implied_text(Place place, const char *text);
