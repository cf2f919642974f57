// Preprocessed text to tokens, each with its place in the user's files.
#pragma once

#include "token.h"

// Also lists, in `files`, every file that the text came from.
Span lex(const char *preprocessed, Strings *files);
