#pragma once

TEMPLATE(`scope/shield')#include "PREFIX-find.hpp"
TEMPLATE(`scope/unshield')#include "EXTERNS"
m4_define(`SIGNATURE_AXES', `EACH(IN_SIGNATURE, `CASE(SORT, `value', `DECLARED', `type', `class', `template <class...> class') AXIS, ')')m4_dnl
m4_define(`KEY_TYPE', `opgen::instances::CASE(SORT, `value', `key_t<VALUE>', `name')')m4_dnl

// Here the names of the list mean what they do at global scope. In PREFIX, they might not.
namespace opgen_instances::PREFIX()_`'NAME {

struct combination {
EACH(MEMBERS, `    CASE(SORT, `value', `opgen::instances::shown_t<VALUE> ', `const char *')AXIS;
')m4_dnl
};

// What has data is hidden, since another library may have the same names for another list.
[[gnu::visibility("hidden")]] inline constexpr IF(IS_EMPTY, `std::array<combination, 0> combinations = {', `combination combinations[] = {
COMBINATIONS')};
IF(HAS_POINTERS, `
// A template, so that a file which searches nothing refers to no instance.
template <class opgen_later> struct [[gnu::visibility("hidden")]] opgen_table {
    using opgen_erased = void (*)();
    template <class opgen_type> using opgen_pointer = opgen::instances::later_t<opgen_type, opgen_later>;
    template <SIGNATURE_AXES()class opgen_type> struct opgen_signature;

    static constexpr int opgen_count = int(std::size(combinations));

    static auto opgen_keys([[maybe_unused]] size_t opgen_at) {
        return opgen::instances::keys(EACH(SORT_KEYS, `KEY_TYPE()(combinations[opgen_at].AXIS)', `, '));
    }

    static const opgen::instances::row *opgen_rows() {
        static const opgen::instances::row opgen_all[] = {
POINTERS            {-1, nullptr},
        };
        return opgen_all;
    }
};

/// The instance, or null if this combination is not listed.
template <SIGNATURE_AXES()class opgen_later = void>
[[gnu::visibility("hidden")]] auto find(EACH(FIND_KEYS, `KEY_TYPE AXIS', `, ')) {
    using opgen_all = opgen_table<opgen_later>;
    using opgen_pointer = opgen::instances::later_t<auto (*)PARAMETERS -> RESULT, opgen_later>;
    using opgen_own [[maybe_unused]] = typename opgen_all::template opgen_signature<EACH(IN_SIGNATURE, `AXIS, ')opgen_pointer>;
    static constexpr bool opgen_fits[] = {
EACH(SIGNATURES, `        std::is_same_v<opgen_own, typename opgen_all::template opgen_signature<VALUES()POINTER>>,
')        false,
    };
    const auto opgen_wanted = opgen::instances::keys(EACH(FIND_KEYS, `AXIS', `, '));
    return opgen_pointer(opgen::instances::search<opgen_all>(opgen_wanted, opgen_fits).function);
}

/// Calls the function with the instance, if this combination is listed. Returns whether it is.
template <class opgen_function>
bool visit(EACH(VISIT_KEYS, `KEY_TYPE AXIS, ')[[maybe_unused]] opgen_function &&opgen_f) {
    using opgen_all = opgen_table<opgen::instances::later_t<void, opgen_function>>;
    const auto opgen_wanted = opgen::instances::keys(EACH(SORT_KEYS, `AXIS', `, '));
    switch (const auto &opgen_row = opgen::instances::search<opgen_all>(opgen_wanted); opgen_row.signature) {
EACH(SIGNATURES, `    case NUMBER:
        return (void)opgen_f(opgen::instances::later_t<POINTER, opgen_function>(opgen_row.function)), true;
')    default:
        return false;
    }
}
')
} // namespace opgen_instances::PREFIX()_`'NAME

namespace PREFIX {
DOC_COMMENT()namespace CPP_NAME = ::opgen_instances::PREFIX()_`'NAME;
}
