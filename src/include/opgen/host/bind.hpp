// A call's operands as C++ values.
#pragma once

#include <opgen/kernel/arguments.hpp>

namespace opgen {

// A member, or a group of them.
template <class Group> OPGEN_INLINE Group bound([[maybe_unused]] const opgen_plan &plan) {
    // The copy's address stays private, so that no store of a loop is taken to change it.
    alignas(Group) char bytes[sizeof(Group)] = {};
    if constexpr (members_of<Group> != 0)
        opgen_bind(&plan, members_of<Group>, bytes, 0);
    return copied_from<Group>(bytes);
}

} // namespace opgen
