// Tokens, and the few ways in which the other stages cut up runs of them.
#pragma once

#include "base/source.h"

// The words that opgen defines as macros. A later keyword is not one, since a list may have its
// own.
#define PREDEFINED_KEYWORDS "MAP REDUCE SCAN SCATTER KERNEL INCLUDE"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_CHARACTER,
    TOKEN_PUNCTUATION, // always one character: `spaced` tells `< <` from `<<`
    TOKEN_PRAGMA,      // a whole line
    TOKEN_COMMENT,     // which the scanner alone sees
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *text;
    Place place;
    bool spaced; // white space or a comment comes before it
} Token;

// A run of tokens. `end` is excluded, but may always be read.
typedef struct {
    const Token *begin, *end;
} Span;

typedef LIST(Span) Spans;

bool is(const Token *token, const char *text);
bool is_opener(const Token *token);
bool is_closer(const Token *token);
int length_of(Span span);

// The token after this one or, for an opening bracket, after its partner. Brackets must balance.
const Token *skip_group(const Token *token);

// The same, where `name<...>` has brackets too.
const Token *skip_angled(Span within, const Token *token);

// Whether the span is `word(...)`.
bool is_call(Span span);

// Whether the span is one `( ... )`, and what stands between those two.
bool is_parenthesised(Span span);
Span inside(Span parenthesised);

// Cuts at each `separator` outside brackets. An empty span has no parts.
Spans split(Span span, const char *separator);

// Cuts at commas, of which one may trail.
Spans split_list(Span span);

// The same, but not within a template's `<>`.
Spans split_arguments(Span span);

const char *joined(Span words, const char *separator);

// Tokens that may be changed. The copy also has the one at `end`.
Token *copy_of(Span span);
Span without(Span span, const char *word);

// What stands between the quotes of a plain string.
const char *unquoted(const Token *string);
