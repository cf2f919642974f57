// The two ways to a backward operator. All report their own errors.
#pragma once

#include "model/headers.h"
#include "read/parse.h"

// derive.c: adds its entries.
// Whether it is a floating-point output. An `inout row` holds statistics, and is a constant.
bool passes_gradient_back(const Operator *op, int argument);

bool is_added_to_output(const Entry *primal, const Argument *input, const HeaderWords *taken);

bool derive_backward(const Gradient *gradient, const Operator *op, const HeaderWords *taken,
                     Entries *derived);

// by_hand.c: whether each of its arguments can be found by its name.
bool check_backward(const Gradient *gradient, const Operator *op, const Operator *backward);

// generic.c: whether the primal's code means for dual numbers what it does for floats.
bool check_generic(const Entry *primal, Place gradient, const HeaderWords *taken);
