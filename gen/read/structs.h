// TYPE(name, spelling, from("file", ...)), which makes a struct an element type.
#pragma once

#include "parse.h"

// Reports its own errors.
void parse_struct(const Token *keyword, Span contents, Syntax *syntax);
