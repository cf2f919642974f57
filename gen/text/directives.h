// A file as it is written, in every branch: its directives, and its code.
#pragma once

#include "token.h"

typedef struct {
    const char *name; // such as "define"
    Span operands;
    Place place;
} Directive;

typedef LIST(Directive) Directives;

Directives read_directives(const char *path);

// All the other tokens. Their brackets need not balance.
Span read_code(const char *path);

bool is_condition(const Directive *directive);

// On one line, with a space wherever there was white space or a comment.
const char *spelling_of(Span tokens);
