// An operator's arguments as its loops get them.
#pragma once

#include "drivers.h"

#include <opgen/host/bind.hpp>
#include <opgen/kernel/axes.hpp>
#include <opgen/kernel/small_arrays.hpp>

namespace opgen::cpu {

// The drivers turn these into floats and back. Compilers cannot vectorise the instructions for f16,
// and fp8 takes much code; bf16 takes so little that the detour would cost more.
template <class S> constexpr bool is_converted = is_narrow<S> && !std::is_same_v<S, bf16>;

template <class Member> struct staged { using type = Member; };
template <class Member> using staged_t = typename staged<Member>::type;

using positions = in<OPGEN_POSITION, i64>;

template <> struct staged<position> { using type = positions; };

template <int Index, class S, bool Read, bool Written>
struct staged<array<Index, S, Read, Written>> {
    using type = array<Index, std::conditional_t<is_converted<S>, float, S>, Read, Written>;
};

template <class Array, int... Extent> struct staged<small_array<Array, Extent...>> {
    using type = small_array<staged_t<Array>, Extent...>;
};

template <class... Member> struct staged<group<Member...>> {
    using type = group<staged_t<Member>...>;
};

template <class Member> struct on_sheet {
    static OPGEN_INLINE Member start(const opgen_sheet &sheet) {
        if constexpr (is_array<Member>)
            return {static_cast<decltype(Member::data)>(sheet.at[traits<Member>::column])};
        else
            return bound<Member>(*sheet.plan);
    }
};

template <class Array, int... Extent> struct on_sheet<small_array<Array, Extent...>> {
    static OPGEN_INLINE small_array<Array, Extent...> start(const opgen_sheet &sheet) {
        const i64 *strides = sheet.inner[traits<Array>::column];
        return {on_sheet<Array>::start(sheet), {strides[0], strides[1], strides[2]}};
    }
};

template <class... Member> struct on_sheet<group<Member...>> {
    using members = group<Member...>;

    // So many fill a register of AVX-512 with the narrowest array.
    static constexpr int lanes = largest_of({16, (is_array<Member> ? per_line<Member> : 0)...});

    static OPGEN_INLINE members start([[maybe_unused]] const opgen_sheet &sheet) {
        return {on_sheet<Member>::start(sheet)...};
    }
    static OPGEN_INLINE members block(const opgen_sheet &sheet, i64 block) {
        return strides<members>::in(sheet.next_block).move(start(sheet), block);
    }
};

// Asks the cache for so many elements of each array.
template <int Count, class Member> OPGEN_INLINE void prefetch([[maybe_unused]] const Member &at) {
    if constexpr (is_array<Member> && !std::is_same_v<Member, positions>) {
        OPGEN_UNROLL
        for (int k = 0; k < Count; k += per_line<Member>)
            __builtin_prefetch(at.data + k);
    }
}

template <int Count, class... Member>
OPGEN_INLINE void prefetch([[maybe_unused]] const group<Member...> &at) {
    (prefetch<Count>(member<Member>(at)), ...);
}

// Where one block of a sheet is, step by step.
template <class Group, int Lanes = OPGEN_LANES> class cursor {
    strides<Group> step, ahead;
    i64 left;

  public:
    Group at;

    OPGEN_INLINE cursor(const opgen_sheet &sheet, i64 block)
        : step(strides<Group>::in(sheet.next_step)), ahead(strides<Group>::in(sheet.ahead)),
          left(sheet.steps), at(on_sheet<Group>::block(sheet, block)) {}

    OPGEN_INLINE bool is_done() const { return left <= 0; }

    OPGEN_INLINE void advance() {
        prefetch<Lanes>(ahead.move(at, 1));
        at = step.move(at, 1);
        left--;
    }

    OPGEN_INLINE void add_step(int offset) {
        at = moved(at, offset);
        left = 1;
    }
};

} // namespace opgen::cpu
