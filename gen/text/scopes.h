// Which uses of a name in the user's C++ reach past its own declarations, as far as tokens tell.
#pragma once

#include "token.h"

// The first such use at or after `from`, or code.end.
const Token *next_outer_use(Span code, const Token *from, const char *name);

bool uses_outer_name(Span code, const char *name);

// Whether this token declares its name.
bool is_declared_at(Span code, const Token *name);

// The first use at or after `from` that is no member, as in x.name, or code.end.
const Token *next_unqualified(Span code, const Token *from, const char *name);

// The innermost bracket that is open at the token, or NULL.
const Token *opener_around(Span code, const Token *token);
