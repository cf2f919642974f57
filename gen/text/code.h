// The user's C++: the little that opgen reads from it, and its way back from tokens to text.
#pragma once

#include "token.h"

bool mentions(Span code, const char *word);

// What `load` and `combine` hold: statements, if any, then expressions.
typedef struct {
    Span statements, values;
} Formula;

Formula split_formula(Span clause);

// `start` is a #line, so that compilers blame the list, and an indentation. `text` keeps the
// breaks.
typedef struct {
    const char *start, *text;
} Code;

Code code_of(Span code);

const char *line_directive(Place place);

// The `start` for text of opgen's own, which stands for something that the entry at `place`
// implies.
const char *implied_start(Place place);
