#pragma once

#include "PREFIX-scope.hpp"

namespace opgen_body::PREFIX {

template <class storage_t, class = void> struct NAME()_op : opgen::unlisted_type<storage_t> {};
IF(HAS_FUNCTOR, `template <class storage_t, class = void> struct NAME()_functor : opgen::unlisted_type<storage_t> {};
')m4_dnl
EACH(ENTRIES, `
template <class storage_t> struct NAME()_op<storage_t, opgen::if_one_of<storage_t, TYPE_NAMES>> {
    using T = opgen::compute_t<storage_t>;
IF(NARROWS_LITERALS, `    using literal_t = opgen::literal_t<T>;
')m4_dnl
EACH(GROUPS, `    using opgen_`'GROUP = opgen::group<EACH(MEMBERS, `opgen::ROLE`'IF(IS_ARGUMENT, `<NUMBER, STORED>')', `, ')>;
')m4_dnl
OF_KIND(`members')m4_dnl
};
IF(HAS_FUNCTOR, `
template <class storage_t> struct NAME()_functor<storage_t, opgen::if_one_of<storage_t, TYPE_NAMES>> {
    using T = opgen::compute_t<storage_t>;
    using opgen_scalars = opgen::types<EACH(SCALARS, `COMPUTED', `, ')>;
EACH(SCALARS, `    COMPUTED ARGUMENT;
')m4_dnl
OF_KIND(`functor')m4_dnl
};
')')
} // namespace opgen_body::PREFIX
