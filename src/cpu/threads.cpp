#include "threads.h"

#include <opgen/kernel/catching.hpp>
#include <opgen/kernel/portable.hpp>

using namespace opgen;

void opgen_spread(i64 n, i64 cost, RangeWork work, const void *context) {
    const i64 length = cost > 1 ? divide_up(PART_SIZE, cost) : i64(PART_SIZE);
    first_exception failure;
    const auto watched = [&](i64 part) {
        const i64 begin = part * length;
        failure.watch([&] { work(context, begin, begin + smaller(n - begin, length)); });
    };
    const auto call = [](const void *closure, i64 part) {
        (*static_cast<decltype(&watched)>(closure))(part);
    };
    opgen_parallel_for(divide_up(n, length), call, &watched);
    failure.rethrow();
}

opgen_status opgen_guarded(const opgen_plan *plan, void (*work)(const void *),
                           const void *context) {
    return catching(*plan, [&] {
        work(context);
        return OPGEN_OK;
    });
}
