// How generated code names types.
#pragma once

#include "model/types.h"

// In C++: from anywhere, and within an entry as stored and as computed.
const char *qualified_type(const Type *type);
const char *stored_type(const Type *type);
const char *computed_type(const Type *type);

// In C: what an array of it holds, how one value is passed, and which member of opgen_operand
// carries that.
const char *c_element(const Type *type);
const char *c_scalar(const Type *type);
const char *operand_member(const Type *type);
