// The floating-point formats narrower than float, as bit patterns to and from float.
#pragma once

#include "portable.hpp"

namespace opgen {

// Conversions in plain integer arithmetic, for the CPU and for GPUs that lack the instruction.
// They have no branches, so that loops around them vectorise.
template <int ExponentBits, int MantissaBits, u32 Largest, bool HasInfinity, bool Saturates>
struct narrow_format {
    static constexpr int width = 1 + ExponentBits + MantissaBits;
    static constexpr int dropped = 23 - MantissaBits;
    static constexpr u32 sign = 1U << (width - 1);
    static constexpr u32 rebias = (128U - (1U << (ExponentBits - 1))) << 23;
    static constexpr u32 float_infinity = 0x7F800000;
    static constexpr u32 highest = HasInfinity ? Largest + 1 : Largest;
    using bits = unsigned_of<width / 8>;

    // Its last bit is worth the format's smallest subnormal, so that float addition does the work.
    static OPGEN_INLINE float subnormal_carrier() {
        return bit_cast<float>(rebias + ((1U + dropped) << 23));
    }

    static OPGEN_INLINE float decode(bits code) {
        const u32 magnitude = code & (sign - 1);
        const float carrier = subnormal_carrier();
        const float subnormal = bit_cast<float>(bit_cast<u32>(carrier) + magnitude) - carrier;
        u32 wide = (magnitude << dropped) + rebias;
        wide = magnitude < (1U << MantissaBits) ? bit_cast<u32>(subnormal) : wide;
        wide = magnitude > Largest ? (magnitude << dropped) | float_infinity : wide;
        return bit_cast<float>(wide | u32(code & sign) << (32 - width));
    }

    static OPGEN_INLINE bits encode(float x) {
        const u32 wide = bit_cast<u32>(x) & 0x7FFFFFFF;
        const u32 half_to_even = (1U << (dropped - 1)) - 1 + (wide >> dropped & 1);
        const float carrier = subnormal_carrier();
        const u32 subnormal =
            bit_cast<u32>(bit_cast<float>(wide) + carrier) - bit_cast<u32>(carrier);
        u32 code = (wide - rebias + half_to_even) >> dropped;
        code = wide < rebias + (1U << 23) ? subnormal : code;
        code = code > Largest ? (Saturates ? Largest : highest) : code;
        code = wide == float_infinity ? highest : code;
        code = wide > float_infinity ? sign - 1 : code;
        return bits(code | (bit_cast<u32>(x) >> 31) * sign);
    }
};

// Each format adds the GPU's own instructions, where it has them. Those convert two values at once,
// so encode_pair() is what a format supplies: the first value goes in the low bits.

struct f16_format : narrow_format<5, 10, 0x7BFF, true, false> {
#if OPGEN_ARCH
    static __device__ __forceinline__ float decode(u16 code) {
        float x;
        asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(code));
        return x;
    }
#endif
    static OPGEN_INLINE u32 encode_pair(float low, float high) {
#if OPGEN_ARCH >= 800
        u32 pair;
        asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
        return pair;
#elif OPGEN_ARCH
        u16 codes[2];
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(codes[0]) : "f"(low));
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(codes[1]) : "f"(high));
        return codes[0] | u32(codes[1]) << 16;
#else
        return encode(low) | u32(encode(high)) << 16;
#endif
    }
};

struct bf16_format : narrow_format<8, 7, 0x7F7F, true, false> {
    static OPGEN_INLINE float decode(u16 code) { return bit_cast<float>(u32(code) << 16); }

    // With a float's own exponent, neither subnormals nor overflow are special.
    static OPGEN_INLINE u16 encode(float x) {
        const u32 wide = bit_cast<u32>(x), rounded = wide + 0x7FFF + (wide >> 16 & 1);
        // Were the choice between integers, GCC would narrow both of them first.
        const float nan = bit_cast<float>(wide | 0x7FFF0000);
        const bool is_nan = x != x; // NOLINT(misc-redundant-expression)
        return u16(bit_cast<u32>(is_nan ? nan : bit_cast<float>(rounded)) >> 16);
    }

    static OPGEN_INLINE u32 encode_pair(float low, float high) {
#if OPGEN_ARCH >= 800
        u32 pair;
        asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
        return pair;
#else
        return encode(low) | u32(encode(high)) << 16;
#endif
    }
};

struct f8e4m3_format : narrow_format<4, 3, 0x7E, false, true> {
#if OPGEN_ARCH >= 890
    static __device__ __forceinline__ float decode(u8 code) {
        u32 halves;
        asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"(u16(code)));
        return f16_format::decode(u16(halves));
    }
#endif
    static OPGEN_INLINE u32 encode_pair(float low, float high) {
#if OPGEN_ARCH >= 890
        u16 pair;
        asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
        return pair;
#else
        return encode(low) | u32(encode(high)) << 8;
#endif
    }
};

struct f8e5m2_format : narrow_format<5, 2, 0x7B, true, true> {
    static OPGEN_INLINE float decode(u8 code) { return f16_format::decode(u16(code << 8)); }

    static OPGEN_INLINE u32 encode_pair(float low, float high) {
#if OPGEN_ARCH >= 890
        u16 pair;
        asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
        // The instruction saturates infinity as well, whose code is the next one up.
        return pair + (isinf(low) ? 1 : 0) + (isinf(high) ? 1 << 8 : 0);
#else
        return encode(low) | u32(encode(high)) << 8;
#endif
    }
};

} // namespace opgen
