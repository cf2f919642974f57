#pragma once

#include "PREFIX.h"

EACH(OPERATORS, `IF(HAS_FUNCTOR, `#include "STEM.hpp"
')')
namespace PREFIX {
EACH(OPERATORS, `IF(HAS_FUNCTOR, `
DOC_COMMENT()template <class opgen_type> using CPP_NAME = ::opgen_body::PREFIX::NAME()_functor<opgen_type>;
')')
} // namespace PREFIX
