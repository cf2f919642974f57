// The normal distribution function. `1 + erf` would lose its lower tail, and CUDA's normcdff is too
// slow to keep up with memory.
#pragma once

#include "numeric.hpp"

namespace opgen {

#if OPGEN_ARCH

// exp(-a * a / 2). Both roundings of the exponent are put back, since it magnifies them.
__device__ __forceinline__ float gaussian(float a) {
    const float exponent = -0.5f * a * a, lost = fmaf(-0.5f * a, a, -exponent);
    const float binary = __fmul_rn(exponent, 1.44269504f);
    const float power = exp2f(binary);
    return fmaf(power, fmaf(binary, -0.693147181f, exponent) + lost, power);
}

// |x|, or where the tail has reached zero. An asm would not be shared by two calls.
__device__ __forceinline__ float within_the_tails(float x) {
    return opgen::abs(x) > 14.6f ? 14.6f : opgen::abs(x);
}

// The area beyond a, as gaussian(a) times a minimax polynomial in 1 / (1 + 5a / 16).
__device__ __forceinline__ float upper_tail(float a) {
    const float t = quick_reciprocal(fmaf(a, 0.3125f, 1));
    float sum = 0.0353394337f;
    constexpr float terms[] = {-0.135851517f, 0.140445307f, -0.00460753171f, 0.105448917f,
                               0.109657452f,  0.124905869f, 0.124662176f};
    OPGEN_UNROLL
    for (const float term : terms)
        sum = fmaf(sum, t, term);
    return sum * t * gaussian(a);
}

#endif

OPGEN_INLINE float normal_density(float x) {
#if OPGEN_ARCH
    return 0.398942280f * gaussian(within_the_tails(x));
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
