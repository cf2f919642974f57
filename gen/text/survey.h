// What a C++ file holds, as far as the tokens of read_code() tell.
#pragma once

#include "token.h"

// The name of its first variable of each sort, or NULL. Constants do not count.
const Token *first_device_variable(Span code);
const Token *first_host_variable(Span code); // at namespace scope, or static in a function

// The namespaces that it opens at the top level.
Strings namespaces_of(Span code);

// The words that it may declare at the top level, if only by way of a macro: `DEFINE(word)`.
Strings outermost_words(Span code);

// Whether it has a kernel, or a function or a variable that the host lacks.
bool has_device_code(Span code);

// Whether it declares a function of that name, and never as a template.
bool has_plain_function(Span code, const char *name);
