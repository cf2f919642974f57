#pragma once

TEMPLATE(`scope/shield')#include <opgen.h>
TEMPLATE(`scope/unshield')m4_dnl

#ifdef __cplusplus
extern "C" {
#endif

/// The dispatch table, for opgen_find().
OPGEN_API const opgen_library *PREFIX()_library(void);
EACH(OPERATORS, `IF(HAS_TYPED_CALLS, `
DOC_COMMENT()EACH(INSTANCES, `OPGEN_API opgen_status SYMBOL`'(PARAMETERS);
')')')
#ifdef __cplusplus
}
#endif
