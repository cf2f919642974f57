// What every body can see.
#pragma once

#include <opgen/kernel/scope.hpp>
EACH(SYSTEM_HEADERS, `
#if __has_include(<HEADER>)
#include <HEADER>
#endif
')m4_dnl
IF_ANY(HEADERS, `
// In this namespace, the helpers of opgen hide the CUDA functions of the same names.
namespace opgen_body::PREFIX()_included {
EACH(HEADERS, `#include "HEADER"
')m4_dnl
}

using namespace opgen_body::PREFIX()_included;

namespace opgen_body::PREFIX {
using namespace PREFIX()_included;
}
')m4_dnl
