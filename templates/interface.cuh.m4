#pragma once

TEMPLATE(`shield')#include <opgen/gpu/lambda.cuh>
#include <opgen/gpu/switched.cuh>
TEMPLATE(`unshield')
#include "PREFIX.hpp"

EACH(OPERATORS, `CASE(KIND, `map', `IF(HAS_FUNCTOR, , `#include "STEM.hpp"
')')')
TEMPLATE(`shield')extern "C" opgen_status PREFIX()_plan(opgen_queue *, const opgen_operator *, const opgen_operand *, int64_t);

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
EACH(OPERATORS, `IF(HAS_FUNCTOR, `        case id::CPP_NAME: return opgen::gpu::offer<NAME()_functor, T, FUNCTOR_TYPES>(visit);
')')m4_dnl
        default: return false;
        }
    }

    template <class T, class Visit> static OPGEN_INLINE bool to_map(id which, [[maybe_unused]] Visit &&visit) {
        switch (which) {
EACH(OPERATORS, `CASE(KIND, `map', `        case id::CPP_NAME: return opgen::gpu::offer<NAME()_op, T, TYPE_NAMES>(visit);
')')m4_dnl
        default: return false;
        }
    }
};

} // namespace opgen_body::PREFIX

namespace PREFIX::device {

TEMPLATE(`device')
} // namespace PREFIX::device
TEMPLATE(`unshield')m4_dnl
