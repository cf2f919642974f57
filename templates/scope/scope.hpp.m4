// What every body can see.
#pragma once

TEMPLATE(`scope/shield')#include <opgen/kernel/scope.hpp>
TEMPLATE(`scope/unshield')IF_ANY(HEADERS, `
TEMPLATE(`scope/plain-words')#ifdef OPGEN_EDITING // one of the headers, which then stands outside any namespace
using namespace opgen_body;
#else
IF_ANY(OUTLINES, `EACH(HEADERS, `#include "OUTLINE"
')
// The headers themselves must find their macros as they were.
EACH(CHANGED_MACROS, `#ifdef OPGEN_SAVED_`'MACRO
#undef OPGEN_SAVED_`'MACRO
#pragma pop_macro("MACRO")
#endif
')
')m4_dnl
// In this namespace, the helpers of opgen hide the CUDA functions of the same names.
namespace opgen_body::PREFIX()_included {
EACH(HEADERS, `#include "HEADER"
')m4_dnl
}

using namespace opgen_body::PREFIX()_included;

namespace opgen_body::PREFIX {
using namespace PREFIX()_included;
}
#endif
', `IF_ANY(PLAIN_WORDS, `
#ifdef OPGEN_EDITING
TEMPLATE(`scope/plain-words')#endif
')')m4_dnl
