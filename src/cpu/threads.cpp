#include "threads.h"

#include <opgen/kernel/catching.hpp>
#include <opgen/kernel/require.hpp>

#include <atomic>

using namespace opgen;

__thread unmet opgen_unmet_requirement;

i64 opgen_parts_for(i64 elements) {
    return elements > WAKING_SIZE ? smaller(elements / PART_SIZE, opgen_thread_count()) : 1;
}

// Calls work(part) on the CPU's threads. What any of them throws, or finds unmet, comes to this
// one.
template <class Work> static void for_each_part(i64 parts, const Work &work) {
    first_exception thrown;
    std::atomic<unmet> of_any = opgen_unmet_requirement;
    const auto watched = [&](i64 part) {
        thrown.watch([&] { work(part); });
        if (const unmet own = std::exchange(opgen_unmet_requirement, {}); own != unmet())
            of_any = own;
    };
    const auto call = [](const void *closure, i64 part) {
        (*static_cast<decltype(&watched)>(closure))(part);
    };
    opgen_parallel_for(parts, call, &watched);
    opgen_unmet_requirement = of_any;
    thrown.rethrow();
}

void opgen_spread(Workspace space, i64 n, i64 cost, RangeWork work, const void *context) {
    const i64 parts = smaller(n, space.all ? opgen_parts_for(n * (cost > 1 ? cost : 1)) : 1);
    if (parts == 1)
        return work(space, context, 0, n);
    const auto start_of = [&](i64 part) { return opgen_start_of_part(n, parts, part); };
    if (parts > 1)
        for_each_part(parts, [&](i64 part) {
            const Workspace own = {part == 0 ? space.free : opgen_workspace(space.all, part),
                                   nullptr};
            work(own, context, start_of(part), start_of(part + 1));
        });
}

// Enough for any fold. Its buffers and its pieces' states take about half a megabyte. Each of its
// tree's levels, of which there are under 28, takes a group's states: 16 KB, or one or two blocks.
// With small arrays, each of five stages may be larger.
static size_t workspace_bytes(const opgen_plan *plan, size_t block_bytes) {
    return (1 << 20) + 64 * block_bytes + (plan->op->small ? 5 * 64 * OPGEN_MOST_ELEMENT_BYTES : 0);
}

opgen_status opgen_guarded(const opgen_plan *plan, size_t block_bytes,
                           void (*work)(Workspace, const void *), const void *context) {
    if (plan->workspace) {
        work(*static_cast<const Workspace *>(plan->workspace), context);
        return OPGEN_OK;
    }
    opgen_workspaces *all;
    opgen_status status = opgen_borrow_workspaces(plan->queue, plan->op->name,
                                                  workspace_bytes(plan, block_bytes), &all);
    if (status != OPGEN_OK)
        return status;
    status = catching(*plan, [&] {
        for_each_part(1, [&](i64) { work({opgen_workspace(all, 0), all}, context); });
        return OPGEN_OK;
    });
    opgen_return_workspaces(plan->queue, all);
    const int number = int(std::exchange(opgen_unmet_requirement, {})) - 1;
    return number < 0 ? status
                      : opgen_fail(OPGEN_ERROR_VALUE, "%s", plan->op->requirements[number]);
}
