// A loop, compiled once for each instruction set. All of them lie in one file, and so share its
// parsing and the variables of the user's headers.
#pragma once

#include <opgen/kernel/portable.hpp>
#include <opgen/runtime.h>

// Marks a loop whose rounds touch different elements; the planner has refused other overlaps.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed" // for a body that cannot be vectorised
#define OPGEN_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#define OPGEN_LOOP __attribute__((flatten))
#define OPGEN_SCALAR __attribute__((flatten))
#define OPGEN_FULL_WIDTH
#else
#define OPGEN_INDEPENDENT _Pragma("GCC ivdep")
// The first five would move work into a body's branches, after which it may not vectorise. The rest
// only multiply the code.
#define OPGEN_LOOP                                                                                 \
    __attribute__((flatten,                                                                        \
                   optimize("no-tree-sink", "no-thread-jumps", "no-split-paths",                   \
                            "no-tree-partial-pre", "no-code-hoisting", "no-loop-unroll-and-jam",   \
                            "no-split-loops", "no-tree-loop-distribute-patterns",                  \
                            "no-version-loops-for-strides")))
#define OPGEN_SCALAR                                                                               \
    __attribute__((flatten, optimize("no-tree-loop-vectorize", "no-unswitch-loops")))
#define OPGEN_FULL_WIDTH ",prefer-vector-width=512"
#endif

// For a lambda in a loop: `flatten` passes over one that GCC has cloned.
#define OPGEN_ALWAYS __attribute__((always_inline))

// src/core/instructions.c asks the CPU for the same.
#define OPGEN_AVX2_FEATURES "avx2,fma,f16c"
#define OPGEN_WITH_AVX2 __attribute__((target(OPGEN_AVX2_FEATURES)))
#define OPGEN_WITH_AVX512                                                                          \
    __attribute__((                                                                                \
        target(OPGEN_AVX2_FEATURES ",avx512f,avx512dq,avx512bw,avx512vl" OPGEN_FULL_WIDTH)))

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

// Whether the instruction set in use has a fused multiply-add.
OPGEN_OUT_OF_LINE __attribute__((const)) inline bool chosen_set_fuses() {
    return opgen_instruction_set >= OPGEN_AVX2;
}

OPGEN_INLINE bool can_fuse() {
#ifdef __x86_64__
    return least_set >= OPGEN_AVX2 || (best_set >= OPGEN_AVX2 && chosen_set_fuses());
#else
    return true;
#endif
}

// So that a loop is compiled with one side of each test of that.
template <opgen_instructions Set> OPGEN_INLINE void assume_set() {
    if (least_set < best_set && least_set < OPGEN_AVX2 && can_fuse() != (Set >= OPGEN_AVX2))
        __builtin_unreachable();
}

#define OPGEN_VARIANT(name, set, ...)                                                              \
    static __VA_ARGS__ void name(Given... given) {                                                 \
        assume_set<set>();                                                                         \
        Loop(given...);                                                                            \
    }

template <auto Loop, class = std::decay_t<decltype(Loop)>> struct compiled;

template <auto Loop, class... Given> struct compiled<Loop, void (*)(Given...)> {
    OPGEN_VARIANT(baseline, OPGEN_BASELINE, OPGEN_LOOP)
    OPGEN_VARIANT(scalar, OPGEN_BASELINE, OPGEN_SCALAR)
#ifdef __x86_64__
    OPGEN_VARIANT(avx2, OPGEN_AVX2, OPGEN_LOOP OPGEN_WITH_AVX2)
    OPGEN_VARIANT(avx512, OPGEN_AVX512, OPGEN_LOOP OPGEN_WITH_AVX512)
    OPGEN_VARIANT(fused_scalar, OPGEN_AVX2, OPGEN_SCALAR OPGEN_WITH_AVX2)
#endif

    template <int Set, bool IsScalar> static OPGEN_INLINE auto at_most() -> void (*)(Given...) {
        if constexpr (Set > least_set)
            if (opgen_instruction_set < Set)
                return at_most<Set - 1, IsScalar>();
        if constexpr (Set == OPGEN_BASELINE && IsScalar)
            return scalar;
        else if constexpr (Set == OPGEN_BASELINE)
            return baseline;
#ifdef __x86_64__
        else if constexpr (IsScalar)
            return fused_scalar;
        else if constexpr (Set == OPGEN_AVX2)
            return avx2;
        else
            return avx512;
#endif
    }
};

#undef OPGEN_VARIANT

// `Loop` is an inline function. The compiler fuses nothing and the maths library is the same at any
// width, so a body gives the same results in each of these.
template <auto Loop> OPGEN_INLINE auto for_this_cpu() {
    return compiled<Loop>::template at_most<best_set, false>();
}

template <auto Loop> OPGEN_INLINE auto without_vectors() {
    return compiled<Loop>::template at_most<best_set, true>();
}

} // namespace opgen::cpu
