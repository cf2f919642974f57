IF(HAS_OPTIONS, `// nvcc needs OPTIONS for this file.
')IF_ANY(OPERATORS, `EACH(OPERATORS, `OF_KIND(`includes')')')m4_dnl
IF(NEEDS_FUNCTORS, `#include "PREFIX.hpp"
')TEMPLATE(`scope/plain-words')m4_dnl
IF(IS_EXPORTED, `#pragma GCC visibility push(default)
')EACH(CALLEES, `#include "HEADER"
')EACH(INCLUDED, `#include "HEADER"
')IF(IS_EXPORTED, `#pragma GCC visibility pop
')m4_dnl
EACH(OPERATORS, `OF_KIND(`code')')m4_dnl
TEMPLATE(`instances/helpers')IF(IS_CALLED, `
TEMPLATE(`instances/called')')IF(HAS_LINES, `
LINES
')m4_dnl
