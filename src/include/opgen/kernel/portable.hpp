// The few things that nvcc and host compilers spell differently.
#pragma once

#include <initializer_list>
#include <stdint.h>
#include <string.h>
#include <type_traits>
#include <utility>

#ifdef __CUDACC__
#define OPGEN_FN __host__ __device__ inline
#define OPGEN_INLINE __host__ __device__ __forceinline__
#define OPGEN_ON_DEVICE __device__ __forceinline__
#else
#define OPGEN_FN inline
#define OPGEN_INLINE inline __attribute__((always_inline))
#endif

// For host code that is the same for every type, and would be compiled again wherever it is
// inlined; and for recursive functions, which -O3 would unfold.
#define OPGEN_OUT_OF_LINE __attribute__((noinline))

// The GPU architecture that this pass compiles for, such as 900, or 0 on the host.
#ifdef __CUDA_ARCH__
#define OPGEN_ARCH __CUDA_ARCH__
#define OPGEN_UNROLL _Pragma("unroll")
#define OPGEN_NO_UNROLL _Pragma("unroll 1")
#else
#define OPGEN_ARCH 0
#ifdef __CUDACC__
#define OPGEN_UNROLL
#define OPGEN_NO_UNROLL
#else
#define OPGEN_UNROLL _Pragma("GCC unroll 16")
#define OPGEN_NO_UNROLL _Pragma("GCC unroll 1")
#endif
#endif

// For a reader of types.def: OPGEN_IF_##class(narrow, other) picks by a row's class, and drops
// the classes that need no such line.
#define OPGEN_IF_BOOLEAN(narrow, other)
#define OPGEN_IF_COMPLEX(narrow, other)
#define OPGEN_IF_STRUCT(narrow, other)
#define OPGEN_IF_SIGNED(narrow, other) other
#define OPGEN_IF_UNSIGNED(narrow, other) other
#define OPGEN_IF_FLOAT(narrow, other) other
#define OPGEN_IF_NARROW(narrow, other) narrow

namespace opgen {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPGEN_TYPE(constant, name, class_, bits, code, c_type, ...)                                \
    OPGEN_IF_##class_(, using name = c_type;)
#include <opgen/types.def>
// NOLINTEND(bugprone-macro-parentheses)

template <size_t Bytes>
using unsigned_of = std::conditional_t<
    Bytes == 1, u8, std::conditional_t<Bytes == 2, u16, std::conditional_t<Bytes == 4, u32, u64>>>;

template <class To> OPGEN_INLINE To copied_from(const void *from) {
    To to;
    memcpy(static_cast<void *>(&to), from, sizeof to);
    return to;
}

template <class To, class From> OPGEN_INLINE To bit_cast(const From &from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(static_cast<void *>(&to), &from, sizeof to);
    return to;
}

OPGEN_INLINE constexpr i64 divide_up(i64 dividend, i64 divisor) {
    return dividend / divisor + (dividend % divisor > 0);
}

OPGEN_INLINE constexpr int largest_of(std::initializer_list<int> values) {
    int largest = 0;
    for (int value : values)
        largest = value > largest ? value : largest;
    return largest;
}

template <class X> OPGEN_INLINE constexpr X smaller(X a, std::common_type_t<X> b) {
    return a < b ? a : b;
}

// The largest power of two that is at most `wanted`, and between 1 and `most`.
OPGEN_INLINE constexpr int power_of_two(size_t wanted, int most) {
    int power = 1;
    while (power < most && size_t(2) * power <= wanted)
        power *= 2;
    return power;
}

} // namespace opgen
