// The two ways to a backward operator. Both report their own errors.
#pragma once

#include "model/headers.h"
#include "read/parse.h"

// derive.c: adds its entries.
bool derive_backward(const Gradient *gradient, const Operator *op, const HeaderWords *taken,
                     Entries *derived);

// by_hand.c: whether each of its arguments can be found by its name.
bool check_backward(const Gradient *gradient, const Operator *op, const Operator *backward);
