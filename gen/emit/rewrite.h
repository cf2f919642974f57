// The changes that opgen makes to the user's code, all for the sake of its numbers.
#pragma once

#include "model/entry.h"

// Whether 0.5 is written literal_t(0.5), which is float where T computes as float.
bool narrows_literals(const Entry *entry);
Span with_narrow_literals(Span code);

// The text that stands for an output where it is assigned, so that it is rounded only once.
const char *assigned_name(const Entry *entry, const Argument *output);
Span with_rounded_outputs(const Entry *entry, Span code);

// Of an array's element or a field: in a primal, a floating-point one is a dual.
const char *type_in_code(const Entry *entry, const Type *type);

// In a primal, sizeof(T) and std::is_same_v<T, float> must mean what they do in the forward.
Span with_plain_traits(const Entry *primal, Span code);

// Whether the word starts a question that with_plain_traits() answers in full.
bool asks_of_axes(const Entry *primal, Span code, const Token *word);

// Whether its dual numbers are as wide as every floating-point type that they stand for.
bool has_one_precision(const Entry *primal);
bool has_literal_beyond_float(Span code);
