// C's integer expressions, as `where` holds them. Besides numbers, they compare names.
#pragma once

#include "instance.h"

typedef struct Expression Expression;

// Both report their own errors. The first then returns NULL.
const Expression *parse_expression(Span words, const Vocabulary *vocabulary);
bool evaluate(const Expression *expression, Instance instance, int64_t *result);

// Whether the words are an expression of numbers alone. It reports nothing.
bool is_constant(Span words, int64_t *result);
