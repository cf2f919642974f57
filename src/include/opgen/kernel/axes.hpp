// A plan's axes as a kernel walks them: from a flat index to a place in each array.
#pragma once

#include "arguments.hpp"

namespace opgen {

struct short_divisor : opgen_short_divisor {
    // Of number + more. The quotients of neighbours share their first product.
    OPGEN_INLINE u32 quotient(u32 number, u32 more = 0) const {
        return u32((u64(2 * number) * reciprocal + u64(2 * more) * reciprocal) >> 32) >> shift;
    }

    // Returns the remainder, and leaves the quotient.
    OPGEN_INLINE u32 take_from(u32 &number) const {
        const u32 whole = number;
        number = quotient(whole);
        return whole - number * value;
    }
};

struct divisor : opgen_divisor {
    // Where the number and the divisor are both below 2^31.
    OPGEN_INLINE u32 take_from(u32 &number) const {
        return short_divisor{{u32(value), short_reciprocal, shift}}.take_from(number);
    }

    OPGEN_INLINE i64 take_from(i64 &number) const {
#if OPGEN_ARCH
        const u64 quotient = __umul64hi(2 * u64(number), reciprocal) >> shift;
#else
        const u64 quotient =
            u64(static_cast<__uint128_t>(2 * u64(number)) * reciprocal >> 64) >> shift;
#endif
        const i64 remainder = number - i64(quotient * value);
        number = i64(quotient);
        return remainder;
    }
};

template <class Member, bool = is_walked<Member>> struct stride_of {
    i64 elements;

    static OPGEN_FN stride_of in(const int64_t *row) { return {row[traits<Member>::column]}; }
    static OPGEN_INLINE stride_of equal_to(i64 elements) { return {elements}; }
};

template <class Member> struct stride_of<Member, false> {
    static constexpr i64 elements = 0;

    static OPGEN_FN stride_of in(const int64_t * /*row*/) { return {}; }
    static OPGEN_INLINE stride_of equal_to(i64 /*elements*/) { return {}; }
};

template <class Group> struct strides;

// One axis's stride for each member.
template <class... Member> struct strides<group<Member...>> : stride_of<Member>... {
    // For tables that have a row for each walked member, in order. They are never empty either.
    static constexpr int rows = largest_of({(is_walked<Member> + ... + 0), 1});
    template <class Which> static OPGEN_INLINE constexpr int row_of() {
        int row = 0;
        [[maybe_unused]] bool has_passed = false;
        ((has_passed |= std::is_same_v<Member, Which>, row += is_walked<Member> && !has_passed),
         ...);
        return row;
    }

    static OPGEN_FN strides in([[maybe_unused]] const int64_t *row) {
        return {stride_of<Member>::in(row)...};
    }

    template <class Which> OPGEN_INLINE i64 of() const { return stride_of<Which>::elements; }

    OPGEN_INLINE group<Member...> move([[maybe_unused]] const group<Member...> &at,
                                       [[maybe_unused]] i64 steps) const {
        return {moved(member<Member>(at), steps * of<Member>())...};
    }
    OPGEN_INLINE strides plus([[maybe_unused]] const strides &other,
                              [[maybe_unused]] i64 times) const {
        return {stride_of<Member>::equal_to(of<Member>() + times * other.template of<Member>())...};
    }
    OPGEN_INLINE bool arrays_are_contiguous() const {
        return ((!is_array<Member> || of<Member>() == 1) && ...);
    }
};

template <class Group> struct axes {
    int rank;
    struct {
        divisor extent;
        strides<Group> stride;
    } axis[OPGEN_MAX_RANK];

    // `index` counts through the axes from `first` outwards.
    template <class Index> OPGEN_INLINE Group locate(Group at, Index index, int first = 0) const {
        if (first >= rank)
            return at;
        OPGEN_NO_UNROLL
        for (; first < rank - 1; first++)
            at = axis[first].stride.move(at, axis[first].extent.take_from(index));
        return axis[rank - 1].stride.move(at, index);
    }

    // The same, in fewer instructions where there is one axis.
    OPGEN_INLINE Group locate_at_once(Group at, i64 index) const {
        if (rank > 1) {
            i64 outer = index;
            index = axis[0].extent.take_from(outer);
            at = locate(at, outer, 1);
        }
        return axis[0].stride.move(at, index);
    }
};

} // namespace opgen
