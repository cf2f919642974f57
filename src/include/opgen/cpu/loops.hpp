// Spreading a loop over the CPU's threads and vector lanes.
#pragma once

#include <opgen/kernel/portable.hpp>
#include <opgen/runtime.h>

// Marks a loop whose rounds touch different elements; the planner has refused other overlaps.
#ifdef __clang__
#define OPGEN_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define OPGEN_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace opgen::cpu {

// Enough work to pay for waking a thread.
constexpr i64 part_size = 1 << 15;

template <class Work> void for_each_part(i64 parts, const Work &work) {
    auto call = [](const void *context, i64 part) { (*static_cast<const Work *>(context))(part); };
    opgen_parallel_for(parts, call, &work);
}

// Calls work(begin, end) on ranges that cover [0, n).
template <class Work> void for_each_range(i64 n, const Work &work) {
    for_each_part(divide_up(n, part_size), [&](i64 part) {
        const i64 begin = part * part_size;
        work(begin, n - begin < part_size ? n : begin + part_size);
    });
}

} // namespace opgen::cpu
