// What every body can see.
#pragma once
m4_define(`INCLUSION', `IF(IS_FOR_NVCC, `#ifdef __CUDACC__
#include "$1"
#endif
', `#include "$1"
')')m4_dnl

TEMPLATE(`scope/shield')#include <opgen/kernel/scope.hpp>
IF(HAS_DUALS, `#include <opgen/kernel/gradient/element.hpp>
#include <opgen/kernel/gradient/tape.hpp>

namespace opgen_body::PREFIX()_included {
EACH(FREE_HELPERS, `using namespace opgen::duals::with_`'HELPER;
')}
namespace opgen_body::PREFIX {
using namespace PREFIX()_included;
}
')TEMPLATE(`scope/unshield')IF_ANY(GLOBAL_HEADERS, `
TEMPLATE(`scope/plain-words')#ifndef OPGEN_EDITING
#include <opgen/kernel/spaces.hpp>
#pragma GCC visibility push(default)
EACH(GLOBAL_HEADERS, `INCLUSION(HEADER)')m4_dnl
#pragma GCC visibility pop
#endif

// They may open a namespace of this name, which a body must be able to name.
namespace PREFIX {}
namespace opgen_body::PREFIX {
namespace PREFIX = ::PREFIX;
}
')IF_ANY(STRUCTS, `
#ifndef OPGEN_EDITING
EACH(STRUCTS, `AT_ENTRY
using opgen_type_`'SYMBOL = SPELLING; static_assert(opgen::is_fit_struct<opgen_type_`'SYMBOL>, "a TYPE is a trivially copyable struct that can be made with no arguments, and aligned to at most 64 bytes");
RESUME
namespace opgen_body::PREFIX {
using NAME = opgen_type_`'SYMBOL;
}
')m4_dnl
#endif
')IF_ANY(HEADERS, `
TEMPLATE(`scope/plain-words')#ifdef OPGEN_EDITING // one of the headers, which then stands outside any namespace
using namespace opgen_body;
#else
IF_ANY(OUTLINES, `EACH(HEADERS, `INCLUSION(OUTLINE)')
// The headers themselves must find their macros as they were.
EACH(CHANGED_MACROS, `#ifdef OPGEN_SAVED_`'MACRO
#undef OPGEN_SAVED_`'MACRO
#pragma pop_macro("MACRO")
#endif
')
')m4_dnl
EACH(SHARED_NAMESPACES, `// Other files open this namespace at global scope, and two of one name would be ambiguous.
#define NAME opgen_`'NAME
')m4_dnl
// In this namespace, the helpers of opgen hide the CUDA functions of the same names.
namespace opgen_body::PREFIX()_included {
EACH(SHARED_NAMESPACES, `namespace NAME {}
')m4_dnl
IF(HAS_DUALS, `#define sizeof(...) opgen::duals::size_of<__typeof__(__VA_ARGS__)>
')EACH(HEADERS, `INCLUSION(HEADER)')IF(HAS_DUALS, `#undef sizeof
')m4_dnl
}
EACH(SHARED_NAMESPACES, `#undef NAME
namespace NAME {
using namespace opgen_body::PREFIX()_included::opgen_`'NAME;
}
')m4_dnl

using namespace opgen_body::PREFIX()_included;

namespace opgen_body::PREFIX {
using namespace PREFIX()_included;
}
#endif
', `IF_ANY(PLAIN_WORDS, `
#ifdef OPGEN_EDITING
TEMPLATE(`scope/plain-words')#endif
')')m4_dnl
