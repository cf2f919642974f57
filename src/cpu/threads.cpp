#include "threads.h"

#include <opgen/kernel/catching.hpp>
#include <opgen/kernel/portable.hpp>

using namespace opgen;

i64 opgen_parts_for(i64 elements) {
    return elements > WAKING_SIZE ? smaller(elements / PART_SIZE, opgen_thread_count()) : 1;
}

void opgen_spread(i64 n, i64 cost, RangeWork work, const void *context) {
    const i64 parts = smaller(n, opgen_parts_for(n * (cost > 1 ? cost : 1)));
    const auto start_of = [&](i64 part) { return opgen_start_of_part(n, parts, part); };
    first_exception failure;
    const auto watched = [&](i64 part) {
        failure.watch([&] { work(context, start_of(part), start_of(part + 1)); });
    };
    const auto call = [](const void *closure, i64 part) {
        (*static_cast<decltype(&watched)>(closure))(part);
    };
    opgen_parallel_for(parts, call, &watched);
    failure.rethrow();
}

opgen_status opgen_catching(const opgen_plan *plan, void (*work)(const void *),
                            const void *context) {
    return catching(*plan, [&] {
        work(context);
        return OPGEN_OK;
    });
}

opgen_status opgen_guarded(const opgen_plan *plan, void (*work)(const void *),
                           const void *context) {
    if (!plan->op->is_ragged)
        return opgen_catching(plan, work, context);
    work(context);
    return OPGEN_OK;
}
