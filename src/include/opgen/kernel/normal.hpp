// The normal distribution function. `1 + erf` would lose its lower tail, and CUDA's normcdff is too
// slow to keep up with memory.
#pragma once

#include "numeric.hpp"

namespace opgen {

#if OPGEN_ARCH

constexpr float lowering = 0x1p-32f;

// exp(-a * a / 2) over `lowering`: within the tails that is never subnormal, which the instruction
// could not give. Both roundings of the exponent are put back, since it magnifies them.
__device__ __forceinline__ float raised_gaussian(float a) {
    const float exponent = -0.5f * a * a, lost = fmaf(-0.5f * a, a, -exponent);
    const float binary = __fmul_rn(exponent, 1.44269504f) + 32; // from which 32 subtracts exactly
    float power;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(binary));
    return fmaf(power, fmaf(binary - 32, -0.693147181f, exponent) + lost, power);
}

__device__ __forceinline__ float multiply_add(float a, float b, float c) {
    return fmaf(a, b, c);
}

#else

constexpr float lowering = 1;

// exp(-a * a / 2), with the exponent's rounding put back. Not every CPU fuses, so that comes from
// the upper half of a's digits, whose square is exact.
OPGEN_INLINE float raised_gaussian(float a) {
    const float square = a * a, upper = bit_cast<float>(bit_cast<u32>(a) & 0xFFFFF000);
    const float lost = (upper * upper - square) + (a - upper) * (a + upper);
    return ::expf(-0.5f * square) * (1 - 0.5f * lost);
}

OPGEN_INLINE float multiply_add(float a, float b, float c) {
    return a * b + c;
}

#endif

// |x|, or where the tail has reached zero. An asm would not be shared by two calls.
OPGEN_INLINE float within_the_tails(float x) {
    return opgen::abs(x) > 14.6f ? 14.6f : opgen::abs(x);
}

// The area beyond a, as the Gaussian times a minimax polynomial in 1 / (1 + 5a / 16).
OPGEN_INLINE float upper_tail(float a) {
    const float t = quick_reciprocal(multiply_add(a, 0.3125f, 1));
    float sum = 0.0353394337f * lowering;
    constexpr float terms[] = {-0.135851517f, 0.140445307f, -0.00460753171f, 0.105448917f,
                               0.109657452f,  0.124905869f, 0.124662176f};
    OPGEN_UNROLL
    for (const float term : terms)
        sum = multiply_add(sum, t, term * lowering);
    return sum * t * raised_gaussian(a);
}

OPGEN_INLINE float normal_density(float x) {
    return 0.398942280f * lowering * raised_gaussian(within_the_tails(x));
}

OPGEN_INLINE float normal_cdf(float x) {
    const float tail = upper_tail(within_the_tails(x));
    return x < 0 ? tail : 1 - tail;
}

} // namespace opgen
