#include "formats.h"

#include <opgen/cpu/instructions.hpp>
#include <opgen/cpu/staged.hpp>

using namespace opgen;

namespace {

template <class S> OPGEN_INLINE void widen_all(void *to, const void *from, i64 count) {
    OPGEN_INDEPENDENT
    for (i64 k = 0; k < count; k++)
        static_cast<u32 *>(to)[k] = encode<f32>(decode<S>(static_cast<const bits_t<S> *>(from)[k]));
}

template <class S> OPGEN_INLINE void narrow_all(void *to, const void *from, i64 count) {
    OPGEN_INDEPENDENT
    for (i64 k = 0; k < count; k++)
        static_cast<bits_t<S> *>(to)[k] = encode<S>(decode<f32>(static_cast<const u32 *>(from)[k]));
}

#ifdef __x86_64__

// Eight at a time, with the instructions of F16C. The header that names them takes a second to
// read.
typedef u16 halves __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(32)));

OPGEN_WITH_AVX2 OPGEN_INLINE void convert_eight(floats &to, const halves &from) {
    asm("vcvtph2ps %1, %0" : "=x"(to) : "xm"(from));
}

OPGEN_WITH_AVX2 OPGEN_INLINE void convert_eight(halves &to, const floats &from) {
    asm("vcvtps2ph $0, %1, %0" : "=x"(to) : "x"(from));
}

template <class To, class From>
OPGEN_WITH_AVX2 OPGEN_INLINE void convert_some(void *to, const void *from, i64 first, i64 count) {
    From given = {};
    To made;
    memcpy(&given, static_cast<const char *>(from) + first * sizeof given[0],
           count * sizeof given[0]);
    convert_eight(made, given);
    memcpy(static_cast<char *>(to) + first * sizeof made[0], &made, count * sizeof made[0]);
}

template <class To, class From>
OPGEN_WITH_AVX2 void convert_f16(void *to, const void *from, i64 count) {
    if (count < 8)
        return convert_some<To, From>(to, from, 0, count);
#pragma GCC unroll 4
    for (i64 first = 0; first < count - 8; first += 8)
        convert_some<To, From>(to, from, first, 8);
    convert_some<To, From>(to, from, count - 8, 8);
}

#endif

template <class S> Conversion conversion() {
#ifdef __x86_64__
    if constexpr (std::is_same_v<S, f16>)
        return opgen_instruction_set >= OPGEN_AVX2
                   ? Conversion{convert_f16<floats, halves>, convert_f16<halves, floats>}
                   : Conversion{widen_all<S>, narrow_all<S>};
    else
#endif
        if constexpr (cpu::is_converted<S>)
        return {cpu::for_this_cpu<widen_all<S>>(), cpu::for_this_cpu<narrow_all<S>>()};
    else
        return {};
}

} // namespace

Conversion opgen_conversion_of(opgen_type type) {
    switch (type) {
#define OPGEN_TYPE(constant, name, class_, ...)                                                    \
    OPGEN_IF_##class_(case OPGEN_##constant : return conversion<name>();, )
#include <opgen/types.def>
    default:
        return {};
    }
}
