#pragma once

TEMPLATE(`scope/shield')#include <opgen/host/lambda.cuh>
#include <opgen/host/switched.cuh>
TEMPLATE(`scope/unshield')
#include "PREFIX.hpp"

EACH(OPERATORS, `OF_KIND(`device_include')')
TEMPLATE(`scope/shield')extern "C" opgen_status PREFIX()_plan(opgen_queue *, const opgen_op *, const opgen_operand *, int64_t);
extern "C" opgen_status PREFIX()_opgen_schedule(const opgen_plan *, const opgen_prebuilt *);

namespace PREFIX::device {

/// Every operator, for device code. The numbers change with the list.
enum class id : int {
    opgen_none,
EACH(OPERATORS, `    CPP_NAME,
')m4_dnl
};

} // namespace PREFIX::device

namespace opgen_body::PREFIX {

// The switches: each calls visit(opgen::types<X>{}), and returns false where there is no such X.
struct opgen_switch {
    using id = ::PREFIX::device::id;

    template <class T, class Visit> static OPGEN_INLINE bool to_functor(id which, [[maybe_unused]] Visit &&visit) {
        switch (which) {
EACH(OPERATORS, `IF(HAS_FUNCTOR, `IF_ANY(AXES, , `        case id::CPP_NAME: return opgen::gpu::offer<NAME()_functor, T, FUNCTOR_TYPES>(visit);
')')')m4_dnl
        default: return false;
        }
    }

    template <class T, class Visit> static OPGEN_INLINE bool to_map(id which, [[maybe_unused]] Visit &&visit) {
        switch (which) {
EACH(OPERATORS, `OF_KIND(`child_case')')m4_dnl
        default: return false;
        }
    }
};

} // namespace opgen_body::PREFIX

namespace PREFIX::device {

TEMPLATE(`interface/device')
} // namespace PREFIX::device
TEMPLATE(`scope/unshield')m4_dnl
