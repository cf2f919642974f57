#pragma once

#include "PREFIX-scope.hpp"
OF_KIND(`includes')
namespace opgen_body::PREFIX {

template <AXIS_PARAMETERS, class = void> struct NAME()_op : opgen::unlisted_type<storage_t> {};
IF(HAS_FUNCTOR, `template <AXIS_PARAMETERS, class = void> struct NAME()_functor : opgen::unlisted_type<storage_t> {};
')m4_dnl
EACH(ENTRIES, `LISTED()
FOR_ITS_COMPILERS(`FOR_ENTRY(`NAME()_op')
    using T = opgen::compute_t<storage_t>;
AXIS_TYPES(`opgen::compute_t')m4_dnl
IF(NARROWS_LITERALS, `    using literal_t = opgen::literal_t<T`'EACH(AXES, `IF(HAS_VALUES, , `, AXIS')')>;
')m4_dnl
EACH(GROUPS, `    using opgen_`'GROUP = opgen::group<EACH(MEMBERS, `IF(IS_SMALL, `opgen::small_array<opgen::ROLE<NUMBER, STORED>SMALL_EXTENTS>', `opgen::ROLE`'IF(IS_ARGUMENT, `<NUMBER, STORED>')')', `, ')>;
')m4_dnl
    using opgen_folded = opgen::types<EACH(FOLDED, `opgen::folded<NUMBER, STORED, opgen::builtin::BUILTIN>', `, ')>;
IF(IS_FOLDABLE, `    static constexpr bool opgen_always_folds = IF(ALWAYS_FOLDS, `true', `false'), opgen_is_derived = IF(IS_DERIVED, `true', `false');
')m4_dnl
IF_ANY(PRIMAL, `PRIMAL_STRUCT()OF_KIND(`derived')', `OF_KIND(`members')')m4_dnl
};
')IF(HAS_FUNCTOR, `
FOR_ENTRY(`NAME()_functor')
    using T = opgen::compute_t<storage_t>;
AXIS_TYPES(`opgen::compute_t')m4_dnl
    using opgen_scalars = opgen::types<EACH(SCALARS, `COMPUTED', `, ')>;
EACH(SCALARS, `    COMPUTED ARGUMENT`'IF(HAS_DEFAULT, ` = COMPUTED`'(DEFAULT)');
')m4_dnl
FOR_ITS_COMPILERS(`OF_KIND(`functor')')m4_dnl
};
')')
} // namespace opgen_body::PREFIX
