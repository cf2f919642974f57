// Random numbers as pure functions of a seed and a position, by Philox4x32-10 (Salmon, Moraes, Dror
// and Shaw, 2011). Four neighbouring positions share a block, which compilers work out once.
#pragma once

#include "numeric.hpp"

namespace opgen {

struct philox_block {
    u32 a, b, c, d;
};

// Left to itself, nvcc widens all of Philox to 64 bits.
OPGEN_INLINE u32 high_product(u32 a, u32 b) {
#if OPGEN_ARCH
    return __umulhi(a, b);
#else
    return u32(u64(a) * b >> 32);
#endif
}

OPGEN_INLINE philox_block philox(philox_block x, u64 key) {
    u32 low = u32(key), high = u32(key >> 32);
    OPGEN_UNROLL
    for (int round = 0; round < 10; round++, low += 0x9E3779B9, high += 0xBB67AE85) {
        constexpr u32 first = 0xD2511F53, second = 0xCD9E8D57;
        x = {high_product(second, x.c) ^ x.b ^ low, second * x.c,
             high_product(first, x.a) ^ x.d ^ high, first * x.a};
    }
    return x;
}

OPGEN_INLINE u32 random_bits(u64 seed, u64 k) {
    const philox_block block = philox({u32(k >> 2), u32(k >> 34), 0, 0}, seed);
    return k & 2 ? (k & 1 ? block.d : block.c) : (k & 1 ? block.b : block.a);
}

// ((bits >> 9) + 0.5) / 2^23, exactly, and with no conversion.
OPGEN_INLINE float random_uniform(u64 seed, u64 k) {
    return bit_cast<float>(0x3F800000 | random_bits(seed, k) >> 9) - (1 - 0x1p-24f);
}

// By Box and Muller's method, of which an even position takes the cosine and the next the sine.
OPGEN_INLINE float random_normal(u64 seed, u64 k) {
    const float share = (float(random_bits(seed, k & ~u64(1))) + 0.5f) * 0x1p-32f;
    const float radius = ::sqrtf(-2 * ::logf(share)), half_turns = 2 * random_uniform(seed, k | 1);
#if OPGEN_ARCH
    float sine, cosine;
    ::sincospif(half_turns, &sine, &cosine);
    return radius * (k & 1 ? sine : cosine);
#else
    const double angle = 3.14159265358979324 * half_turns;
    return radius * float(k & 1 ? ::sin(angle) : ::cos(angle));
#endif
}

} // namespace opgen
