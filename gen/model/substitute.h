// An entry's text, with one combination's values in place of its axes. Then `##` pastes and `#`
// quotes, as in a macro. A value may name the axes before its own.
#pragma once

#include "instance.h"

// For INSTANCES: a type goes in as if by `using`, and a constant has the type of its axis.
const char *substitute_for(const Binding *binding, Instance instance);
Span with_values(Span code, Instance instance);

// For EXPAND and X-macros: each goes in as it is spelt, but for a comma, which becomes COMMA so
// that it cannot end a macro's argument.
#define COMMA "OPGEN_COMMA"
const char *spelling_for(const Binding *binding, Instance instance);
Span with_spellings(Span code, Instance instance);

// Whether each `##` gives one word. Reports its own error.
bool check_pastes(Span code, Instance instance);
