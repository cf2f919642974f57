// An operator's arguments as its kernel receives them: a type for each role.
#pragma once

#include "require.hpp"
#include "storage.hpp"

#include <opgen/plan.h>

namespace opgen {

template <class... Type> struct types {};

// A struct's members, as pointers to them.
template <auto... Field> struct fields {};

// A tuple whose members are told apart by their types. src/plan/members.c fills one in.
template <class... Member> struct group : Member... {};

template <class Member, class Group> OPGEN_INLINE const Member &member(const Group &whole) {
    return whole;
}

// `Index` is the argument's place in the entry, and S is its type as stored.
template <int Index, class S, bool Read, bool Written> struct array { bits_t<S> *data; };

template <int Index, class S> using in = array<Index, S, true, false>;
template <int Index, class S> using out = array<Index, S, false, true>;
template <int Index, class S> using inout = array<Index, S, true, true>;

// A body's `i`, which moves through a layout as an array does.
struct position {
    i64 first;
};

// The remaining roles are the same for every element, and give a body their value().

// A body's `n`.
struct count {
    i64 n;

    OPGEN_INLINE i64 value() const { return n; }
};

template <int Index, class S> struct scalar {
    compute_t<S> fragment;

    OPGEN_INLINE compute_t<S> value() const { return fragment; }
};

template <int Index, class S> struct uniform {
    const bits_t<S> *data;

    OPGEN_INLINE compute_t<S> value() const { return decode<S>(*data); }
};

// A whole 1-D array: what a body gets for a `lookup`.
template <class S> struct table {
    bits_t<S> *data;
    i64 size, stride;

    template <class K> OPGEN_INLINE compute_t<S> operator[](K k) const {
        static_assert(std::is_integral_v<K>, "a lookup's index is an integer: use convert<i64>");
        i64 offset = i64(u64(k) * stride);
#if OPGEN_ARCH // Worked out after the test, it would make a branch, and each load await the last.
        asm volatile("" : "+l"(offset));
#endif
        return u64(k) < u64(size) ? decode<S>(data[offset]) : compute_t<S>();
    }
};

template <int Index, class S> struct lookup {
    using stored = S;
    static constexpr int index = Index;
    table<S> whole;

    OPGEN_INLINE table<S> value() const { return whole; }
};

template <int Index, class S> using target = lookup<Index, S>;

// All that a SCATTER's `at` and `load` see of its target.
struct target_size {
    i64 size;

    OPGEN_INLINE target_size value() const { return *this; }
};

// ---- The same as opgen_members ------------------------------------------------------------------

template <int Bit> constexpr opgen_members one_member = opgen_members(1) << Bit;

template <class Member> constexpr opgen_members members_of = 0;
template <int Index, class S, bool Read, bool Written>
constexpr opgen_members members_of<array<Index, S, Read, Written>> = one_member<Index>;
template <template <int, class> class Role, int Index, class S>
constexpr opgen_members members_of<Role<Index, S>> = one_member<Index>;
template <> inline constexpr opgen_members members_of<position> = one_member<OPGEN_POSITION>;
template <> inline constexpr opgen_members members_of<count> = one_member<OPGEN_COUNT>;
template <> inline constexpr opgen_members members_of<target_size> = one_member<OPGEN_TARGET_SIZE>;
template <>
inline constexpr opgen_members members_of<requirements> = one_member<OPGEN_REQUIREMENTS>;

template <opgen_members First, opgen_members Later> struct in_order {
    static_assert(!Later || First < (Later & -Later), "opgen_bind writes the lowest bit first");
    static constexpr opgen_members both = First | Later;
};

template <class First, class... Later>
constexpr opgen_members members_of<group<First, Later...>> =
    in_order<members_of<First>, members_of<group<Later...>>>::both;

// ---- What kernels ask about a member, whatever its role -----------------------------------------

template <class Member> struct traits {
    static constexpr int column = std::is_same_v<Member, position> ? OPGEN_POSITION : -1;
    static constexpr int size = 0, items = 1;
    static constexpr bool is_read = false, is_written = false;
    static constexpr bool has_compounds = false, has_structs = false, has_small_arrays = false;
};

template <int Index, class S, bool Read, bool Written>
struct traits<array<Index, S, Read, Written>> {
    using stored = S;
    using value = compute_t<S>;
    static constexpr int column = Index; // of opgen_axes::stride
    static constexpr int size = sizeof(bits_t<S>), items = 1;
    static constexpr bool has_small_arrays = false;
    static constexpr bool is_read = Read, is_written = Written;
    static constexpr bool has_compounds = is_compound<S>, has_structs = is_struct<S>;
};

template <class Member> constexpr bool is_array = traits<Member>::size > 0;
template <class Member> constexpr bool is_walked = traits<Member>::column >= 0;

// So many of its elements lie in a cache line, or else one.
template <class Member>
constexpr int per_line = power_of_two(64 / largest_of({traits<Member>::size, 1}), 64);

template <class Member> OPGEN_INLINE Member moved(Member at, [[maybe_unused]] i64 elements) {
    if constexpr (is_array<Member>)
        at.data += elements;
    else if constexpr (is_walked<Member>)
        at.first += elements;
    return at;
}

// By how many elements an array's address lies past the start of a pack.
template <int Width, class Member>
OPGEN_INLINE int misalignment([[maybe_unused]] const Member &at) {
    if constexpr (is_array<Member>)
        return int(u32(uintptr_t(at.data)) / traits<Member>::size % Width);
    else
        return 0;
}

// ---- The same for a whole group -----------------------------------------------------------------

template <class... Member>
OPGEN_INLINE group<Member...> moved(const group<Member...> &at, [[maybe_unused]] i64 elements) {
    return {moved(member<Member>(at), elements)...};
}

template <int Width, class... Member> OPGEN_INLINE bool is_aligned(const group<Member...> &at) {
    return (misalignment<Width>(member<Member>(at)) | ... | 0) == 0;
}

// Among the CPU's buffers, where `i` is an array too, and a small element may also be a float.
template <class Member, int Size = traits<Member>::size>
constexpr int room_for = !is_walked<Member> ? 0
                         : !Size            ? 8
                         : Size < 4         ? Size + 4
                                            : Size;

template <class... Member> struct traits<group<Member...>> {
    static constexpr int widest = largest_of({traits<Member>::size...});
    static constexpr int bytes_read = ((traits<Member>::is_read * traits<Member>::size) + ... + 0);
    static constexpr u32 arrays = // a bit for each
        ((u32(is_array<Member>) << (traits<Member>::column & 31)) | ... | 0U);
    static constexpr u32 written =
        ((u32(traits<Member>::is_written) << (traits<Member>::column & 31)) | ... | 0U);
    static_assert((room_for<Member> + ... + 0) <= 512,
                  "one element of each of an entry's arrays may take 512 bytes in all");
    static constexpr bool has_compounds = (traits<Member>::has_compounds || ...);
    static_assert(((room_for<Member> * traits<Member>::items) + ... + 0) <=
                      OPGEN_MOST_ELEMENT_BYTES,
                  "with its small arrays, one element of an entry's may take 4096 bytes in all");
    static constexpr bool has_structs = (traits<Member>::has_structs || ...);
    static constexpr bool has_small_arrays = (traits<Member>::has_small_arrays || ...);
    // The widest array moves 16 bytes at a time, and every access of a warp is contiguous.
    static constexpr int width = widest && !has_structs ? 16 / widest : 1;
};

template <class Visit, class... Member>
OPGEN_INLINE void for_each_member([[maybe_unused]] const group<Member...> &whole,
                                  [[maybe_unused]] Visit visit) {
    (visit(member<Member>(whole)), ...);
}

template <class... A, class... B>
OPGEN_INLINE group<A..., B...> joined(const group<A...> &a, const group<B...> &b) {
    return {member<A>(a)..., member<B>(b)...};
}

template <class A, class B> using joined_t = decltype(joined(A(), B()));

template <class Part> struct part_of;

template <class... Member> struct part_of<group<Member...>> {
    template <class Whole>
    static OPGEN_INLINE group<Member...> in([[maybe_unused]] const Whole &whole) {
        return {member<Member>(whole)...};
    }
};

} // namespace opgen
