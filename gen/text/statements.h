// The statements of a body, and what decides whether each part of one runs, as far as tokens tell.
#pragma once

#include "token.h"

// An `if`, a `switch` or a loop.
typedef struct Guard {
    const Token *keyword;
    Span condition; // all that its parentheses hold
    const struct Guard *outer;
} Guard;

// A statement that holds no other, but in a lambda; or the condition of one that does.
typedef struct {
    Span code;
    const Guard *guard; // or NULL
    bool is_in_block;
} Step;

typedef LIST(Step) Steps;

// In the order of their tokens.
Steps read_steps(Span body);

// The `?`, the first of `&&` or `||`, the `[` of a lambda, or the likes of `sizeof`, by which a
// token of the step may be passed over. NULL if there is none.
const Token *obstacle_before(const Step *step, const Token *token);

// The `return`, `break` or the like with which the step leaves its place, or NULL.
const Token *jump_in(const Step *step);

// The first comma, semicolon or closing bracket that ends an operand which starts at `from`.
const Token *end_of_operand(Span code, const Token *from);
