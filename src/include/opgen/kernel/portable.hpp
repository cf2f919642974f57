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
#else
#define OPGEN_FN inline
#define OPGEN_INLINE inline __attribute__((always_inline))
#endif

// The GPU architecture that this pass compiles for, such as 900, or 0 on the host.
#ifdef __CUDA_ARCH__
#define OPGEN_ARCH __CUDA_ARCH__
#define OPGEN_UNROLL _Pragma("unroll")
#define OPGEN_NO_UNROLL _Pragma("unroll 1")
#else
#define OPGEN_ARCH 0
#define OPGEN_UNROLL
#define OPGEN_NO_UNROLL
#endif

namespace opgen {

using i8 = int8_t;
using i16 = int16_t;
using i32 = int32_t;
using i64 = int64_t;
using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using f32 = float;
using f64 = double;

template <size_t Bytes>
using unsigned_of = std::conditional_t<
    Bytes == 1, u8, std::conditional_t<Bytes == 2, u16, std::conditional_t<Bytes == 4, u32, u64>>>;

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
