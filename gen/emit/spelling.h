// How generated code names types and values.
#pragma once

#include "model/instance.h"

// In C++: from anywhere, and within an entry as stored and as computed.
const char *qualified_type(const Type *type);
const char *stored_type(const Type *type);
const char *computed_type(const Type *type);

// A name of the user's, such as `lib::Params`. Within an entry, opgen's namespaces might hide it.
const char *from_global_scope(Span name);

// In C: what an array of it holds, how one value is passed, and the opgen_operand that
// carries that.
const char *c_element(const Type *type);
const char *c_scalar(const Type *type);
const char *scalar_operand(const Type *type, const char *name);

// A scalar's default, for C and C++ alike.
const char *default_in_c(const Value *fallback);
