// The normal distribution function. `1 + erf` would lose its lower tail, and CUDA's normcdff is too
// slow to keep up with memory.
#pragma once

#include "numeric.hpp"

namespace opgen {

#if OPGEN_ARCH

// exp(-a * a / 2), times 2^32: within the tails that is never subnormal, which the instruction
// could not give. Both roundings of the exponent are put back, since it magnifies them.
__device__ __forceinline__ float raised_gaussian(float a) {
    const float exponent = -0.5f * a * a, lost = fmaf(-0.5f * a, a, -exponent);
    const float binary = __fmul_rn(exponent, 1.44269504f) + 32; // from which 32 subtracts exactly
    float power;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(binary));
    return fmaf(power, fmaf(binary - 32, -0.693147181f, exponent) + lost, power);
}

constexpr float lowering = 0x1p-32f;

// |x|, or where the tail has reached zero. An asm would not be shared by two calls.
__device__ __forceinline__ float within_the_tails(float x) {
    return opgen::abs(x) > 14.6f ? 14.6f : opgen::abs(x);
}

// The area beyond a, as the Gaussian times a minimax polynomial in 1 / (1 + 5a / 16).
__device__ __forceinline__ float upper_tail(float a) {
    const float t = quick_reciprocal(fmaf(a, 0.3125f, 1));
    float sum = 0.0353394337f * lowering;
    constexpr float terms[] = {-0.135851517f, 0.140445307f, -0.00460753171f, 0.105448917f,
                               0.109657452f,  0.124905869f, 0.124662176f};
    OPGEN_UNROLL
    for (const float term : terms)
        sum = fmaf(sum, t, term * lowering);
    return sum * t * raised_gaussian(a);
}

#endif

OPGEN_INLINE float normal_density(float x) {
#if OPGEN_ARCH
    return 0.398942280f * lowering * raised_gaussian(within_the_tails(x));
#else
    return float(0.39894228040143268 * ::exp(-0.5 * x * x));
#endif
}

OPGEN_INLINE float normal_cdf(float x) {
#if OPGEN_ARCH
    const float tail = upper_tail(within_the_tails(x));
    return x < 0 ? tail : 1 - tail;
#else
    return float(0.5 * ::erfc(x * -0.70710678118654752));
#endif
}

} // namespace opgen
