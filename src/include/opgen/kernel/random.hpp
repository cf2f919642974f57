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

// The block that has position k. A pack's lanes first try that of their group of four, which spares
// the compiler a proof that k counts up from a multiple of four.
OPGEN_INLINE philox_block block_with(u64 seed, u64 k, int lane) {
    const auto numbered = [=](u64 at) { return philox({u32(at), u32(at >> 32), 0, 0}, seed); };
    const u64 likely = lane > 0 ? ((k - lane) >> 2) + lane / 4 : k >> 2;
    const philox_block shared = numbered(likely);
    return k >> 2 == likely ? shared : numbered(k >> 2);
}

OPGEN_INLINE u32 word_of(const philox_block &block, u64 k) {
    return k & 2 ? (k & 1 ? block.d : block.c) : (k & 1 ? block.b : block.a);
}

// ((bits >> 9) + 0.5) / 2^23, exactly, and with no conversion.
OPGEN_INLINE float uniform_from(u32 bits) {
    return bit_cast<float>(0x3F800000 | bits >> 9) - (1 - 0x1p-24f);
}

OPGEN_INLINE u32 random_bits(u64 seed, u64 k, int lane = 0) {
    return word_of(block_with(seed, k, lane), k);
}

OPGEN_INLINE float random_uniform(u64 seed, u64 k, int lane = 0) {
    return uniform_from(random_bits(seed, k, lane));
}

// A multiple of 2^-53, from half of a block.
OPGEN_INLINE double random_uniform64(u64 seed, u64 k, int /*lane*/ = 0) {
    const philox_block block = philox({u32(k >> 1), u32(k >> 33), 1, 0}, seed);
    const u64 bits = k & 1 ? u64(block.d) << 32 | block.c : u64(block.b) << 32 | block.a;
    return double(bits >> 11) * 0x1p-53;
}

// By Box and Muller's method, of which an even position takes the cosine and the next the sine.
OPGEN_INLINE float random_normal(u64 seed, u64 k, int lane = 0) {
    const philox_block block = block_with(seed, k, lane);
    const float share = (float(word_of(block, k & 2)) + 0.5f) * 0x1p-32f;
    const float radius = ::sqrtf(-2 * ::logf(share)),
                half_turns = 2 * uniform_from(word_of(block, k | 1));
#if OPGEN_ARCH
    float sine, cosine;
    ::sincospif(half_turns, &sine, &cosine);
    return radius * (k & 1 ? sine : cosine);
#else
    return radius * float(::sin(3.14159265358979324 * (half_turns + (k & 1 ? 0 : 0.5))));
#endif
}

} // namespace opgen
