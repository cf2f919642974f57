// A pack of each argument, in one thread's registers: loaded, shown to a body, and stored.
#pragma once

#include "pack.hpp"
#include "small_arrays.hpp"

namespace opgen {

// A policy says how a pack's lanes lie in memory. At this one they are all there, side by side and
// aligned. With a width of 1 that holds for any element.
struct whole_policy {
    OPGEN_INLINE bool has(int /*lane*/) const { return true; }
    template <class Member> OPGEN_INLINE i64 step() const { return 1; }

    template <int Width, class Member> OPGEN_INLINE auto load(const Member &at) const {
        return pack<typename traits<Member>::stored, Width>::load(at.data);
    }
    template <class Member, class Pack>
    OPGEN_INLINE void store(const Member &at, const Pack &packed) const {
        packed.store(at.data);
    }
};

// A pack's position is a multiple of its width too, so that its lanes can share a random block.
struct aligned_policy : whole_policy {};

template <class Member, int Width> struct slot {
    decltype(std::declval<Member>().value()) value;

    template <class Policy> OPGEN_INLINE void load(const Policy &, const Member &at) {
        value = at.value();
    }
    OPGEN_INLINE auto get(int /*lane*/) const { return value; }
    template <class Policy> OPGEN_INLINE void store(const Policy &, const Member &) const {}
};

template <int Width> struct slot<position, Width> {
    i64 first, step, mask; // which is applied late, where the compiler can learn from it

    template <class Policy> OPGEN_INLINE void load(const Policy &policy, const position &at) {
        first = at.first;
        mask = std::is_same_v<Policy, aligned_policy> ? -Width : -1;
        step = policy.template step<position>();
    }
    OPGEN_INLINE i64 get(int lane) const { return (first & mask) + lane * step; }
    template <class Policy> OPGEN_INLINE void store(const Policy &, const position &) const {}
};

template <int Index, class S, int Width> struct slot<in<Index, S>, Width> {
    pack<S, Width> loaded;

    template <class Policy> OPGEN_INLINE void load(const Policy &policy, const in<Index, S> &at) {
        loaded = policy.template load<Width>(at);
    }
    OPGEN_INLINE compute_t<S> get(int lane) const { return loaded[lane]; }
    template <class Policy> OPGEN_INLINE void store(const Policy &, const in<Index, S> &) const {}
};

template <int Index, class S, bool Read, int Width>
struct slot<array<Index, S, Read, true>, Width> {
    pack<S, Width> loaded;
    compute_t<S> values[Width] = {};

    template <class Policy>
    OPGEN_INLINE void load([[maybe_unused]] const Policy &policy,
                           [[maybe_unused]] const array<Index, S, Read, true> &at) {
        if constexpr (Read)
            loaded = policy.template load<Width>(at);
    }
    OPGEN_INLINE compute_t<S> &get(int lane) {
        if constexpr (Read)
            values[lane] = loaded[lane];
        return values[lane];
    }
    template <class Policy>
    OPGEN_INLINE void store(const Policy &policy, const array<Index, S, Read, true> &at) const {
        policy.store(at, pack<S, Width>::of(values));
    }
};

// It needs no policy, since it is only ever one element wide.
template <class Array, int... Extent> struct slot<small_array<Array, Extent...>, 1> {
    using own = traits<small_array<Array, Extent...>>;
    using S = typename own::stored;

    typename own::value loaded = {}, values = {};

    template <class Policy>
    OPGEN_INLINE void load(const Policy &,
                           [[maybe_unused]] const small_array<Array, Extent...> &at) {
        OPGEN_UNROLL
        for (int k = 0; k < own::is_read * own::items; k++)
            item(loaded, k) = decode<S>(at.data[at.offset_of(k)]);
    }
    // An `out` starts at zero.
    OPGEN_INLINE auto &get(int /*lane*/) {
        if constexpr (own::is_written)
            return assign(values, loaded), values;
        else
            return loaded;
    }
    template <class Policy>
    OPGEN_INLINE void store(const Policy &, const small_array<Array, Extent...> &at) const {
        OPGEN_UNROLL
        for (int k = 0; k < own::is_written * own::items; k++)
            at.data[at.offset_of(k)] = encode<S>(item(values, k));
    }
};

// Among so many lanes of a slot, if it is written. A GPU tests two of them at once.
template <class Member, int Width>
OPGEN_INLINE bool wrote_nan([[maybe_unused]] const slot<Member, Width> &own,
                            [[maybe_unused]] int first = 0, [[maybe_unused]] int end = Width) {
    bool has_nan = false;
    if constexpr (traits<Member>::is_written && traits<Member>::has_small_arrays) {
        OPGEN_UNROLL
        for (int k = 0; k < traits<Member>::items; k++)
            has_nan |= item(own.values, k) != item(own.values, k);
    } else if constexpr (traits<Member>::is_written) {
        OPGEN_UNROLL
        for (int lane = first; lane < end; lane += 2) {
            const auto a = own.values[lane], b = own.values[smaller(lane + 1, end - 1)];
            has_nan |= !((a < b) | (a >= b));
        }
    }
    return has_nan;
}

// How a derived gradient is found. The fast path makes NaN of zero times infinity, and the NaN-safe
// one zero.
enum class effort { fast, nan_safe, nan_safe_after_nan };

template <class Op, class = void> constexpr bool has_efforts = false;
template <class Op>
constexpr bool has_efforts<Op, std::void_t<decltype(Op::opgen_has_efforts)>> = true;

template <class Group, int Width> struct fragment;

// `at` is any group that has these members.
template <class... Member, int Width>
struct fragment<group<Member...>, Width> : slot<Member, Width>... {
    template <class Policy, class Group>
    OPGEN_INLINE void load([[maybe_unused]] const Policy &policy,
                           [[maybe_unused]] const Group &at) {
        (slot<Member, Width>::load(policy, member<Member>(at)), ...);
    }
    template <class Policy, class Group>
    OPGEN_INLINE void store([[maybe_unused]] const Policy &policy,
                            [[maybe_unused]] const Group &at) const {
        (slot<Member, Width>::store(policy, member<Member>(at)), ...);
    }

    // Runs a MAP on what was loaded, and stores the results.
    template <class Op, class Policy>
    OPGEN_INLINE void map(const Policy &policy, const group<Member...> &at) {
        // A pack that may be run again keeps its inputs, and more would take too many registers.
        constexpr bool is_light = traits<group<Member...>>::bytes_read * Width <= 32;
        if constexpr (OPGEN_ARCH != 0 && has_efforts<Op> && is_light) {
            run_gradient<Op>(policy);
        } else {
            OPGEN_UNROLL
            for (int lane = 0; lane < Width; lane++)
                if (policy.has(lane))
                    Op::opgen_body(slot<Member, Width>::get(lane)...);
        }
        store(policy, at);
    }

  private:
    // With no branch between them, the lanes hide one another's waits.
    template <class Op, class Policy> OPGEN_INLINE void run_gradient(const Policy &policy) {
        OPGEN_UNROLL
        for (int lane = 0; lane < Width; lane++)
            if (policy.has(lane))
                Op::template opgen_body<effort::fast>(slot<Member, Width>::get(lane)...);
        if (__builtin_expect((wrote_nan<Member>(*this) | ...), false)) {
            OPGEN_UNROLL
            for (int lane = 0; lane < Width; lane++)
                if (policy.has(lane) && (wrote_nan<Member>(*this, lane, lane + 1) | ...))
                    Op::template opgen_body<effort::nan_safe>(slot<Member, Width>::get(lane)...);
        }
    }
};

template <class Op, int Width = 1, class Policy = whole_policy>
OPGEN_INLINE void map_at(const typename Op::opgen_arguments &at, const Policy &policy = {}) {
    fragment<typename Op::opgen_arguments, Width> packs;
    packs.load(policy, at);
    packs.template map<Op>(policy, at);
}

} // namespace opgen
