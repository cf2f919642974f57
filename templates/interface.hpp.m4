#pragma once

#include "PREFIX.h"
#include "PREFIX-scope.hpp"

EACH(OPERATORS, `IF(HAS_FUNCTOR, `#include "STEM.hpp"
')')
namespace PREFIX {
EACH(OPERATORS, `IF(HAS_FUNCTOR, `
DOC_COMMENT()template <class opgen_type> using CPP_NAME = ::opgen_body::PREFIX::NAME()_functor<opgen_type>;
')')m4_dnl
EACH(OPERATORS, `CASE(KIND, `kernel', `EACH(INSTANCES, `
template <class opgen_type, opgen::if_one_of<opgen_type, TYPE> * = nullptr>
opgen_status KERNEL_CPP_NAME`'(opgen_queue *QUEUE, EACH(BEFORE_FUNCTOR, `PARAMETER, ')::opgen_body::PREFIX::FUNCTOR()_functor<opgen_type>FUNCTOR_PARAMETER()EACH(AFTER_FUNCTOR, `, PARAMETER')) {
    return ::SYMBOL`'(QUEUE()EACH(PASSED, `, PARAMETER'));
}
')')')
} // namespace PREFIX
