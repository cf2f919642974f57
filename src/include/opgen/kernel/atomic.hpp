// *address = combine(*address, value), atomically, for every type and on both back ends.
#pragma once

#include "builtin.hpp"

namespace opgen {

// Returns what was there.
template <class Bits>
OPGEN_INLINE Bits compare_and_swap(Bits *address, Bits expected, Bits wanted) {
#if OPGEN_ARCH
    if constexpr (sizeof(Bits) == 8) {
        return atomicCAS(reinterpret_cast<unsigned long long *>(address), expected, wanted);
    } else if constexpr (sizeof(Bits) == 4) {
        return atomicCAS(address, expected, wanted);
    } else { // through the word that holds it, whose other bytes are written back as they are
        const int offset = int(uintptr_t(address) % 4), shift = 8 * offset;
        u32 *word = reinterpret_cast<u32 *>(reinterpret_cast<char *>(address) - offset);
        u32 seen = *static_cast<volatile u32 *>(word);
        while (Bits(seen >> shift) == expected) {
            const u32 before = seen;
            seen = atomicCAS(word, before, before ^ u32(expected ^ wanted) << shift);
            if (seen == before)
                break;
        }
        return Bits(seen >> shift);
    }
#else
    __atomic_compare_exchange_n(address, &expected, wanted, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return expected;
#endif
}

// Compares bits, not values, so that it ends even with NaN.
template <class S, class Combine>
OPGEN_INLINE bits_t<S> combine_by_swapping(bits_t<S> *address, compute_t<S> value,
                                           Combine combine) {
#if OPGEN_ARCH
    bits_t<S> seen = *static_cast<volatile bits_t<S> *>(address);
#else
    bits_t<S> seen = __atomic_load_n(address, __ATOMIC_RELAXED);
#endif
    for (;;) {
        const bits_t<S> before = seen, after = encode<S>(combine(decode<S>(before), value));
        if (after == before || (seen = compare_and_swap(address, before, after)) == before)
            return before;
    }
}

#if OPGEN_ARCH
template <class Builtin, class S>
constexpr bool has_instruction = std::is_integral_v<S>
                                     ? sizeof(bits_t<S>) >= 4 &&
                                           !std::is_same_v<Builtin, builtin::mul> &&
                                           !std::is_same_v<Builtin, builtin::none>
                                     : std::is_same_v<Builtin, builtin::add> &&
                                           (std::is_floating_point_v<S> || std::is_same_v<S, f16> ||
                                            (std::is_same_v<S, bf16> && OPGEN_ARCH >= 900));

template <class Builtin, class S>
__device__ __forceinline__ bits_t<S> combine_by_instruction(bits_t<S> *address,
                                                            compute_t<S> value) {
    using U = std::conditional_t<sizeof(S) == 8, unsigned long long, unsigned>;
    using Ordered = std::conditional_t<std::is_signed_v<S>, std::make_signed_t<U>, U>;
    bits_t<S> old;
    if constexpr (std::is_same_v<S, f16>)
        asm volatile("atom.add.noftz.f16 %0, [%1], %2;"
                     : "=h"(old)
                     : "l"(address), "h"(encode<S>(value))
                     : "memory");
    else if constexpr (std::is_same_v<S, bf16>)
        asm volatile("atom.add.noftz.bf16 %0, [%1], %2;"
                     : "=h"(old)
                     : "l"(address), "h"(encode<S>(value))
                     : "memory");
    else if constexpr (std::is_floating_point_v<S>)
        old = encode<S>(atomicAdd(reinterpret_cast<S *>(address), value));
    else if constexpr (std::is_same_v<Builtin, builtin::add>)
        old = atomicAdd(reinterpret_cast<U *>(address), U(value));
    else if constexpr (std::is_same_v<Builtin, builtin::min>)
        old = atomicMin(reinterpret_cast<Ordered *>(address), Ordered(value));
    else if constexpr (std::is_same_v<Builtin, builtin::max>)
        old = atomicMax(reinterpret_cast<Ordered *>(address), Ordered(value));
    else if constexpr (std::is_same_v<Builtin, builtin::bit_and>)
        old = atomicAnd(reinterpret_cast<U *>(address), U(value));
    else if constexpr (std::is_same_v<Builtin, builtin::bit_or>)
        old = atomicOr(reinterpret_cast<U *>(address), U(value));
    else
        old = atomicXor(reinterpret_cast<U *>(address), U(value));
    return old;
}
#endif

// `Builtin` names `combine`, where it has a name. Returns what was there.
template <class Builtin, class S, class Combine>
OPGEN_INLINE bits_t<S> atomic_combine(bits_t<S> *address, compute_t<S> value,
                                      [[maybe_unused]] Combine combine) {
#if OPGEN_ARCH
    if constexpr (has_instruction<Builtin, canonical_t<S>>)
        return combine_by_instruction<Builtin, canonical_t<S>>(address, value);
    else
#endif
        return combine_by_swapping<S>(address, value, combine);
}

// The same in the stored type, for a SCATTER's functor.
template <class Builtin, class S, class Combine>
OPGEN_INLINE S atomic_apply(S *address, S value, Combine combine) {
    const bits_t<S> old =
        atomic_combine<Builtin, S>(reinterpret_cast<bits_t<S> *>(address), widen(value), combine);
    if constexpr (is_narrow<S>)
        return bit_cast<S>(old);
    else
        return decode<S>(old);
}

} // namespace opgen
