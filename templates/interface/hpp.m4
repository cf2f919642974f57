#pragma once

#include "PREFIX.h"
#include "PREFIX-scope.hpp"

EACH(OPERATORS, `IF(HAS_FUNCTOR, `#include "STEM.hpp"
')')
namespace PREFIX {
EACH(OPERATORS, `IF(HAS_FUNCTOR, `
DOC_COMMENT()template <class opgen_type`'EACH(AXES, `, IF(HAS_VALUES, `auto', `class') opgen_`'AXIS')> using CPP_NAME = ::opgen_body::PREFIX::NAME()_functor<opgen_type`'EACH(AXES, `, opgen_`'AXIS')>;
')')m4_dnl
EACH(OPERATORS, `OF_KIND(`cpp_calls')')
} // namespace PREFIX
