// The two changes that opgen makes to the user's code, both for the sake of its numbers.
#pragma once

#include "model/entry.h"

// Whether 0.5 is written literal_t(0.5), which is float where T computes as float.
bool narrows_literals(const Entry *entry);
Span with_narrow_literals(Span code);

// The text that stands for an output where it is assigned, so that it is rounded only once.
const char *assigned_name(const Entry *entry, const Argument *output);
Span with_rounded_outputs(const Entry *entry, Span code);
