// A loop, compiled once for each instruction set. All of them lie in one file, and so share its
// parsing and the variables of the user's headers.
#pragma once

#include <opgen/kernel/portable.hpp>
#include <opgen/runtime.h>

// Marks a loop whose rounds touch different elements; the planner has refused other overlaps.
#ifdef __clang__
#define OPGEN_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#define OPGEN_LOOP __attribute__((flatten))
#define OPGEN_SCALAR __attribute__((flatten))
#define OPGEN_FULL_WIDTH
#else
#define OPGEN_INDEPENDENT _Pragma("GCC ivdep")
// The first four would move work into a body's branches, after which it may not vectorise. The rest
// only multiply the code.
#define OPGEN_LOOP                                                                                 \
    __attribute__((flatten, optimize("no-tree-sink", "no-thread-jumps", "no-split-paths",          \
                                     "no-tree-partial-pre", "no-loop-unroll-and-jam",              \
                                     "no-split-loops", "no-version-loops-for-strides")))
#define OPGEN_SCALAR __attribute__((flatten, optimize("no-tree-loop-vectorize", "no-unswitch-loops")))
#define OPGEN_FULL_WIDTH ",prefer-vector-width=512"
#endif

// src/core/instructions.c asks the CPU for the same.
#define OPGEN_AVX2_FEATURES "avx2,fma,f16c"
#define OPGEN_WITH_AVX2 __attribute__((target(OPGEN_AVX2_FEATURES)))
#define OPGEN_WITH_AVX512                                                                          \
    __attribute__((target(OPGEN_AVX2_FEATURES ",avx512f,avx512dq,avx512bw,avx512vl" OPGEN_FULL_WIDTH)))

namespace opgen::cpu {

// The least that the compiler's own options promise, and the most that is to be built.
#if defined __AVX512DQ__ && defined __AVX512BW__ && defined __AVX512VL__
constexpr opgen_instructions least_set = OPGEN_AVX512;
#elif defined __AVX2__ && defined __FMA__ && defined __F16C__
constexpr opgen_instructions least_set = OPGEN_AVX2;
#else
constexpr opgen_instructions least_set = OPGEN_BASELINE;
#endif
#if defined __x86_64__ && !defined OPGEN_ONE_INSTRUCTION_SET
constexpr opgen_instructions best_set = OPGEN_AVX512;
#else
constexpr opgen_instructions best_set = least_set;
#endif

template <auto Loop, class = std::decay_t<decltype(Loop)>> struct compiled;

template <auto Loop, class... Given> struct compiled<Loop, void (*)(Given...)> {
    static OPGEN_LOOP void baseline(Given... given) { Loop(given...); }
#ifdef __x86_64__
    static OPGEN_LOOP OPGEN_WITH_AVX2 void avx2(Given... given) { Loop(given...); }
    static OPGEN_LOOP OPGEN_WITH_AVX512 void avx512(Given... given) { Loop(given...); }
#endif

    template <int Set> static OPGEN_INLINE auto at_most() -> void (*)(Given...) {
        if constexpr (Set > least_set)
            if (opgen_instruction_set < Set)
                return at_most<Set - 1>();
#ifdef __x86_64__
        if constexpr (Set == OPGEN_AVX512)
            return avx512;
        else if constexpr (Set == OPGEN_AVX2)
            return avx2;
        else
#endif
            return baseline;
    }
};

// `Loop` is an inline function. Nothing is fused and the maths library is the same at any width, so
// it gives the same results wherever else it is compiled.
template <auto Loop> OPGEN_INLINE auto for_this_cpu() {
    return compiled<Loop>::template at_most<best_set>();
}

} // namespace opgen::cpu
