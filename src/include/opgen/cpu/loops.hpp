// Loops over a layout, and their spreading over the CPU's threads and vector lanes.
#pragma once

#include <opgen/kernel/axes.hpp>
#include <opgen/kernel/catching.hpp>

// Marks a loop whose rounds touch different elements; the planner has refused other overlaps.
#ifdef __clang__
#define OPGEN_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define OPGEN_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace opgen::cpu {

// Enough work to pay for waking a thread.
constexpr i64 part_size = 1 << 15;

// In a strided loop, keeps GCC from compiling it again, with vectors, in case the strides are one.
OPGEN_INLINE void stay_scalar() {
    asm volatile("");
}

// A launcher, whose exceptions become the call's status.
OPGEN_OUT_OF_LINE inline opgen_status guarded(opgen_launcher launcher, const opgen_plan *plan) {
    return catching(*plan, [&] { return launcher(plan); });
}

OPGEN_OUT_OF_LINE inline void spread(i64 n, i64 cost, void (*work)(const void *, i64, i64),
                                     const void *context) {
    const i64 length = cost > 1 ? divide_up(part_size, cost) : part_size;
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

// Calls work(begin, end) on ranges that cover [0, n), where each index stands for `cost` elements.
template <class Work> void for_each_range(i64 n, i64 cost, const Work &work) {
    const auto call = [](const void *closure, i64 begin, i64 end) {
        (*static_cast<const Work *>(closure))(begin, end);
    };
    spread(n, cost, call, &work);
}

template <class Work> void for_each_part(i64 parts, const Work &work) {
    for_each_range(parts, part_size, [&](i64 part, i64 /*end*/) { work(part); });
}

// Those parts on the threads, or else one after another.
template <class Work> void for_each_index(i64 count, bool is_shared, const Work &work) {
    if (is_shared)
        return for_each_part(count, work);
    for (i64 index = 0; index < count; index++)
        work(index);
}

// Calls work(at, count) for each stretch of the innermost axis within the flat range [begin, end).
template <class Group, class Work>
OPGEN_INLINE void for_each_run(const axes<Group> &walked, const Group &origin, i64 begin, i64 end,
                               const Work &work) {
    const auto &inner = walked.axis[0];
    while (begin < end) {
        i64 row = begin;
        const i64 column = inner.extent.take_from(row);
        const i64 count = smaller(end - begin, i64(inner.extent.value) - column);
        work(inner.stride.move(walked.locate(origin, row, 1), column), count);
        begin += count;
    }
}

} // namespace opgen::cpu
