IF_ANY(OPERATORS, `EACH(OPERATORS, `OF_KIND(`includes')')')m4_dnl
IF(NEEDS_FUNCTORS, `#include "PREFIX.hpp"
')TEMPLATE(`scope/plain-words')m4_dnl
IF(IS_EXPORTED, `#pragma GCC visibility push(default)
')EACH(INCLUDED, `#include "HEADER"
')IF(IS_EXPORTED, `#pragma GCC visibility pop
')m4_dnl
EACH(OPERATORS, `OF_KIND(`code')')m4_dnl
IF_ANY(INSTANTIATIONS, `
template <class opgen_type> using opgen_as = opgen_type;

EACH(INSTANTIATIONS, `AT_ENTRY
template IF(IS_SPECIALISED, `<> WHOLE`'IF(IS_CLASS, `;')', `HEAD;')
')')m4_dnl
