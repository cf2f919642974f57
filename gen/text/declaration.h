// The parts of one C++ declaration of a function or a class, as far as tokens tell.
#pragma once

#include "token.h"

typedef struct {
    Span head; // all but `template` before it, and a body or a semicolon after it
    Span body; // with its braces; empty if it has none
    bool is_class;

    // Of a function. All are empty if there is none.
    Span result;     // without specifiers such as __global__
    Span name;       // with its qualifiers and its template arguments
    Span parameters; // with their parentheses
} Declaration;

Declaration read_declaration(Span code);

// Such as __global__ or static.
bool is_specifier(const Token *token);
