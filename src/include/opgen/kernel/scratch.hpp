// Borrowing a queue's scratch memory.
#pragma once

#include <opgen/plan.h>

namespace opgen {

// Returns work(memory), which must not throw.
template <auto Lend = opgen_with_scratch, class Work>
opgen_status with_scratch(const opgen_plan &plan, size_t bytes, const Work &work) {
    const auto call = [](const void *closure, void *memory) {
        return (*static_cast<const Work *>(closure))(static_cast<char *>(memory));
    };
    return Lend(plan.queue, plan.op->name, bytes, call, &work);
}

} // namespace opgen
