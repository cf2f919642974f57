#pragma once

TEMPLATE(`scope/shield')#include <opgen/instances.hpp>
TEMPLATE(`scope/unshield')
IF(NEEDS_FUNCTORS, `#include "PREFIX.hpp"
')TEMPLATE(`scope/plain-words')EACH(INCLUDED, `#include "HEADER"
')
EACH(INSTANTIATIONS, `AT_ENTRY
IF(IS_SPECIALISED, `template <> IF(IS_CLASS, `WHOLE', `HEAD')', `extern template HEAD');
')RESUME

// Here the names of the list mean what they do at global scope. In PREFIX, they might not.
namespace opgen_instances::PREFIX()_`'NAME {

struct combination {
EACH(BINDINGS, `    CASE(SORT, `value', `opgen::instances::shown_t<VALUE> ', `const char *')AXIS;
')m4_dnl
};

inline constexpr combination combinations[] = {
EACH(INSTANTIATIONS, `    {EACH(BINDINGS, `CASE(SORT, `value', `opgen::instances::shown<VALUE>(SPELLING)', `SPELLING')', `, ')},
')m4_dnl
};
IF(HAS_POINTERS, `
/// The instance, or null if this combination is not listed.
template <EACH(IN_SIGNATURE, `CASE(SORT, `value', `DECLARED', `type', `class', `template <class...> class') AXIS, ')class opgen_later = void>
auto find(EACH(ELSEWHERE, `[[maybe_unused]] opgen::instances::CASE(SORT, `value', `key_t<VALUE>', `name') AXIS', `, ')) {
    using opgen_pointer = opgen::instances::later_t<auto (*)PARAMETERS -> RESULT, opgen_later>;
EACH(INSTANTIATIONS, `    IF_ANY(IN_SIGNATURE, `if constexpr (EACH(IN_SIGNATURE, `opgen::instances::are_same<AXIS, VALUE>()', ` && '))
        ')IF_ANY(ELSEWHERE, `if (EACH(ELSEWHERE, `AXIS.is`'CASE(SORT, `value', `<VALUE>')(SPELLING)', ` && '))
        IF_ANY(IN_SIGNATURE, `    ')')return static_cast<opgen_pointer>(&FUNCTION_NAME);
')m4_dnl
    return opgen_pointer();
}
')
} // namespace opgen_instances::PREFIX()_`'NAME

namespace PREFIX {
DOC_COMMENT()namespace CPP_NAME = ::opgen_instances::PREFIX()_`'NAME;
}
