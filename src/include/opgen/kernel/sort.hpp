// The clauses of a SORT. Its kernels sort ranks, each a key and an old position. `store` then reads
// the inputs at that position, and writes the outputs at the new one.
#pragma once

#include "order.hpp"
#include "segments.hpp"

namespace opgen {

template <class X> OPGEN_INLINE X as_key(X x) {
    return x;
}

// nvcc does not tell the host what type a `gpu_only` function returns, so such a key has this one.
template <class X> OPGEN_INLINE u64 wide_key(X x) {
    return key_of(widen(x));
}

template <class S> constexpr int dropped_bits() {
    if constexpr (is_narrow<S>)
        return format_t<S>::dropped;
    else
        return 0;
}

// The key of a stored type, in as few bytes as it needs.
template <class S, bool IsDescending> struct short_key {
    using X = compute_t<S>;
    using type = key_t<X>;
    static_assert(std::is_arithmetic_v<X>, "a SORT's key is one real number");
    static constexpr int shift = dropped_bits<S>() / 8 * 8, bytes = sizeof(X) - shift / 8;
    static constexpr type flip = IsDescending ? ~type(0) >> 8 * (sizeof(type) - bytes) : 0;

    static OPGEN_INLINE type of(X x) { return key_of(x) >> shift ^ flip; }

    // The bits that a negative number has dropped are ones.
    static OPGEN_INLINE X number(type key) {
        const type high = (key ^ flip) << shift;
        return number_with<X>(high | (high & top_bit<type> ? 0 : (type(1) << shift) - 1));
    }
};

// For a direction that is known only at run time. No negation would do, since NaN has no sign.
template <class S> OPGEN_INLINE auto directed_key(compute_t<S> x, bool is_descending) {
    using key = unsigned_of<short_key<S, false>::bytes == 3 ? 4 : short_key<S, false>::bytes>;
    return key(is_descending ? short_key<S, true>::of(x) : short_key<S, false>::of(x));
}

template <class Op, class = typename Op::opgen_inputs, class = typename Op::opgen_sorted,
          class = typename Op::opgen_outputs, class = typename Op::opgen_constants>
struct sort_row;

// `Sorted` lie at the new positions. Only a backward has `Out`, its gradients at the old ones.
template <class Op, class... In, class... Sorted, class... Out, class... Constant>
struct sort_row<Op, group<In...>, group<Sorted...>, group<Out...>, group<Constant...>> {
    using inputs = group<In...>;
    using plain = typename Op::opgen_plain_key; // the input that is the key, or void
    static constexpr bool has_plain_key = !std::is_void_v<plain>;
    static constexpr bool is_backward = sizeof...(Out) > 0;

    template <class Member> using value_t = decltype(std::declval<slot<Member, 1> &>().get(0));
    using number = decltype(Op::opgen_key(std::declval<value_t<In>>()...,
                                          std::declval<value_t<Constant>>()...));
    using keys =
        short_key<typename traits<std::conditional_t<has_plain_key, plain, in<0, number>>>::stored,
                  Op::opgen_descending>;
    using key = typename keys::type;
    using ranked = rank<key, u32>;

    using arguments = group<In..., Sorted..., Out..., Constant...>;

    arguments at;
    strides<arguments> step;
    i64 first, n; // of the segment, or else of the row

    // `row` and `along` are for any group that has its members.
    template <class Group>
    OPGEN_INLINE sort_row(const Group &row, const strides<Group> &along, i64 n)
        : at(part_of<arguments>::in(row)), step{static_cast<const stride_of<In> &>(along)...,
                                                static_cast<const stride_of<Sorted> &>(along)...,
                                                static_cast<const stride_of<Out> &>(along)...,
                                                stride_of<Constant>()...},
          first(0), n(n) {}

    OPGEN_INLINE bool has_contiguous_inputs() const {
        return ((!is_array<In> || step.template of<In>() == 1) && ...);
    }

    // The same row, of which a compiler then knows that.
    OPGEN_INLINE sort_row known_contiguous() const {
        sort_row same = *this;
        ((static_cast<stride_of<In> &>(same.step).elements = 1), ...);
        return same;
    }

    OPGEN_INLINE key key_at(i64 position) const {
        return keys::of(widen(Op::opgen_key(input<In>(position)..., constant<Constant>()...)));
    }

    // `packs` holds the inputs from that position on.
    template <int Width>
    OPGEN_INLINE key key_in([[maybe_unused]] const fragment<inputs, Width> &packs,
                            [[maybe_unused]] int lane) const {
        return keys::of(widen(Op::opgen_key(
            static_cast<const slot<In, Width> &>(packs).get(lane)..., constant<Constant>()...)));
    }

    OPGEN_INLINE void store(const ranked &own, i64 to) const {
        const group<Sorted...> there = {place<Sorted>(to)...};
        const group<Out...> back = {place<Out>(own.at)...};
        fragment<group<Sorted...>, 1> sorted;
        fragment<group<Out...>, 1> gradients;
        sorted.load(whole_policy(), there);
        Op::opgen_store(input<In>(own)..., static_cast<slot<Sorted, 1> &>(sorted).get(0)...,
                        static_cast<slot<Out, 1> &>(gradients).get(0)..., constant<Constant>()...);
        sorted.store(whole_policy(), there);
        gradients.store(whole_policy(), back);
    }

    // The gradients of an element that is not stored are zero.
    OPGEN_INLINE void drop([[maybe_unused]] i64 position) const {
        fragment<group<Out...>, 1>().store(whole_policy(), group<Out...>{place<Out>(position)...});
    }

    // ---- Segments, whose words segments.hpp explains ----

    OPGEN_INLINE auto cuts() const {
        return cuts_of<Op>{member<typename Op::opgen_offsets>(at).whole, n};
    }

    OPGEN_INLINE i64 stretch_of([[maybe_unused]] i64 position) const {
        i64 low = 0;
        if constexpr (is_ragged<Op>) {
            for (i64 high = cuts().count(); low < high;)
                if (const i64 middle = (low + high) / 2; cuts()[middle] <= position)
                    low = middle + 1;
                else
                    high = middle;
        }
        return low;
    }

    OPGEN_INLINE sort_row within(i64 begin, i64 end) const {
        sort_row part = *this;
        part.first = begin, part.n = end - begin;
        return part;
    }

    OPGEN_INLINE sort_row around([[maybe_unused]] i64 position) const {
        if constexpr (is_ragged<Op>) {
            const i64 stretch = stretch_of(position);
            return within(cuts().start_of(stretch), cuts().end_of(stretch));
        } else {
            return *this;
        }
    }

  private:
    template <class Member> OPGEN_INLINE Member place(i64 position) const {
        return moved(member<Member>(at), position * step.template of<Member>());
    }

    template <class Member> OPGEN_INLINE auto input(i64 position) const {
        if constexpr (is_array<Member>)
            return decode<typename traits<Member>::stored>(*place<Member>(position).data);
        else
            return position - first;
    }

    // A key tells its number, which spares a scattered read, unless that is a zero or a NaN.
    template <class Member> OPGEN_INLINE auto input(const ranked &own) const {
        if constexpr (std::is_same_v<Member, plain>) {
            const auto told = keys::number(own.key);
            const bool is_sure = std::is_integral_v<typename keys::X> || abs(told) > 0;
            return __builtin_expect(is_sure, true) ? told : input<Member>(i64(own.at));
        } else {
            return input<Member>(i64(own.at));
        }
    }

    template <class Member> OPGEN_INLINE auto constant() const {
        if constexpr (std::is_same_v<Member, count>)
            return n;
        else
            return member<Member>(at).value();
    }
};

} // namespace opgen
