// The normal distribution function. `1 + erf` would lose its lower tail, and CUDA's normcdff is too
// slow to keep up with memory.
#pragma once

#include "numeric.hpp"

namespace opgen {

constexpr float lowering = 0x1p-32f;

// exp(-a * a / 2), times 2^32, which within the tails is never subnormal. The exponent magnifies
// its own rounding, so that is put back or avoided.
OPGEN_INLINE float raised_gaussian(float a) {
#if OPGEN_ARCH
    const float exponent = -0.5f * a * a, lost = fmaf(-0.5f * a, a, -exponent);
    const float binary = __fmul_rn(exponent, 1.44269504f) + 32; // from which 32 subtracts exactly
    float power;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(binary));
    return fmaf(power, fmaf(binary - 32, -0.693147181f, exponent) + lost, power);
#else
    constexpr float raised = to_exponent + 32, ln_4 = 0x1.62e4p+0f, rest_of_ln_4 = 2.85721364e-06f;
    const float whole = ::fmaf(a * a, -0.721347520f, raised), power = whole - raised;
    const float part = ::fmaf(power, rest_of_ln_4, ::fmaf(a, a, power * ln_4));
    return power_from(whole) * polynomial(part, -0.000259072229f, 0.00261862157f, -0.0208345447f,
                                          0.124997877f, -0.499999851f, 1.0f);
#endif
}

// |x|, or where the tail has reached zero. An asm would not be shared by two calls.
OPGEN_INLINE float within_the_tails(float x) {
    const float size = opgen::abs(x);
    return 14.6f < size ? 14.6f : size;
}

// The area beyond a, as the Gaussian times a minimax polynomial in 1 / (1 + 5a / 16).
OPGEN_INLINE float upper_tail(float a) {
    const float t = quick_reciprocal(::fmaf(a, 0.3125f, 1));
    const float sum =
        polynomial(t, 0.0353394337f * lowering, -0.135851517f * lowering, 0.140445307f * lowering,
                   -0.00460753171f * lowering, 0.105448917f * lowering, 0.109657452f * lowering,
                   0.124905869f * lowering, 0.124662176f * lowering);
    return sum * t * raised_gaussian(a);
}

OPGEN_INLINE float normal_density(float x) {
    if (!has_fma())
        return float(0.39894228040143268 * ::exp(-0.5 * x * x));
    return 0.398942280f * lowering * raised_gaussian(within_the_tails(x));
}

OPGEN_INLINE float normal_cdf(float x) {
    if (!has_fma())
        return float(0.5 * ::erfc(x * -0.70710678118654752));
    const float tail = upper_tail(within_the_tails(x));
    return x < 0 ? tail : 1 - tail;
}

} // namespace opgen
