// Cuts C++ text into pieces: tokens, and comments.
#pragma once

#include "marker.h"
#include "token.h"

typedef struct {
    const char *at;
    Place place;
    bool line_has_token;
} Scanner;

typedef struct {
    TokenKind kind;
    const char *begin, *end;
    Place place;
    bool spaced;      // white space comes before it
    bool starts_line; // or only comments come before it
    bool is_unclosed; // a quote has no partner
} Piece;

Piece next_piece(Scanner *scanner);

bool starts_directive(Piece piece);

// In the preprocessor's output, takes the line that `hash` starts. Follows it if it is a marker.
const char *take_directive(Scanner *scanner, Piece hash);

const char *end_of_word(const char *at);
