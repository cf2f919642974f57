// The declaration of an INSTANCES entry, with one combination's values in place of its axes.
#pragma once

#include "model/instance.h"

// A value may name the axes before its own.
const char *substitute_for(const Binding *binding, Instance instance);
Span with_values(Span code, Instance instance);
