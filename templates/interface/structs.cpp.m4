// What the table, which is C, must know of each TYPE.
#include "PREFIX-scope.hpp"

EACH(STRUCTS, `extern "C" const opgen_struct opgen_struct_`'SYMBOL = {"NAME", sizeof(opgen_type_`'SYMBOL), alignof(opgen_type_`'SYMBOL)};
')m4_dnl
