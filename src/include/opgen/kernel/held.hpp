// A pack of each argument, in one thread's registers: loaded, shown to a body, and stored.
#pragma once

#include "arguments.hpp"
#include "pack.hpp"

namespace opgen {

// A site says how a pack's lanes lie in memory. At this one they are all there, side by side and
// aligned. With a width of 1 that holds for any element.
struct whole_site {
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
struct aligned_site : whole_site {};

template <class Member, int Width> struct slot {
    decltype(std::declval<Member>().value()) value;

    template <class Site> OPGEN_INLINE void load(const Site &, const Member &at) {
        value = at.value();
    }
    OPGEN_INLINE auto get(int /*lane*/) const { return value; }
    template <class Site> OPGEN_INLINE void store(const Site &, const Member &) const {}
};

template <int Width> struct slot<position, Width> {
    i64 first, step, mask; // which is applied late, where the compiler can learn from it

    template <class Site> OPGEN_INLINE void load(const Site &site, const position &at) {
        first = at.first;
        mask = std::is_same_v<Site, aligned_site> ? -Width : -1;
        step = site.template step<position>();
    }
    OPGEN_INLINE i64 get(int lane) const { return (first & mask) + lane * step; }
    template <class Site> OPGEN_INLINE void store(const Site &, const position &) const {}
};

template <int Index, class S, int Width> struct slot<in<Index, S>, Width> {
    pack<S, Width> loaded;

    template <class Site> OPGEN_INLINE void load(const Site &site, const in<Index, S> &at) {
        loaded = site.template load<Width>(at);
    }
    OPGEN_INLINE compute_t<S> get(int lane) const { return loaded[lane]; }
    template <class Site> OPGEN_INLINE void store(const Site &, const in<Index, S> &) const {}
};

template <int Index, class S, bool Read, int Width>
struct slot<array<Index, S, Read, true>, Width> {
    pack<S, Width> loaded;
    compute_t<S> values[Width] = {};

    template <class Site>
    OPGEN_INLINE void load([[maybe_unused]] const Site &site,
                           [[maybe_unused]] const array<Index, S, Read, true> &at) {
        if constexpr (Read)
            loaded = site.template load<Width>(at);
    }
    OPGEN_INLINE compute_t<S> &get(int lane) {
        if constexpr (Read)
            values[lane] = loaded[lane];
        return values[lane];
    }
    template <class Site>
    OPGEN_INLINE void store(const Site &site, const array<Index, S, Read, true> &at) const {
        site.store(at, pack<S, Width>::of(values));
    }
};

// Among so many lanes of a slot, if it is written. A GPU tests two of them at once.
template <class Member, int Width>
OPGEN_INLINE bool wrote_nan([[maybe_unused]] const slot<Member, Width> &own,
                            [[maybe_unused]] int first = 0, [[maybe_unused]] int end = Width) {
    bool has_nan = false;
    if constexpr (traits<Member>::is_written) {
        OPGEN_UNROLL
        for (int lane = first; lane < end; lane += 2) {
            const auto a = own.values[lane], b = own.values[smaller(lane + 1, end - 1)];
            has_nan |= !((a < b) | (a >= b));
        }
    }
    return has_nan;
}

// How a derived gradient is found. Haste makes NaN of zero times infinity, where care makes zero.
enum class effort { haste, care, care_after_nan };

template <class Op, class = void> constexpr bool has_efforts = false;
template <class Op>
constexpr bool has_efforts<Op, std::void_t<decltype(Op::opgen_has_efforts)>> = true;

template <class Group, int Width> struct held;

// `at` is any group that has these members.
template <class... Member, int Width>
struct held<group<Member...>, Width> : slot<Member, Width>... {
    template <class Site, class Group>
    OPGEN_INLINE void load([[maybe_unused]] const Site &site, [[maybe_unused]] const Group &at) {
        (slot<Member, Width>::load(site, member<Member>(at)), ...);
    }
    template <class Site, class Group>
    OPGEN_INLINE void store([[maybe_unused]] const Site &site,
                            [[maybe_unused]] const Group &at) const {
        (slot<Member, Width>::store(site, member<Member>(at)), ...);
    }

    // Runs a MAP on what was loaded, and stores the results.
    template <class Op, class Site>
    OPGEN_INLINE void map(const Site &site, const group<Member...> &at) {
        // A pack that may be run again keeps its inputs, and more would take too many registers.
        constexpr bool is_light = traits<group<Member...>>::bytes_read * Width <= 32;
        if constexpr (OPGEN_ARCH != 0 && has_efforts<Op> && is_light) {
            run_gradient<Op>(site);
        } else {
            OPGEN_UNROLL
            for (int lane = 0; lane < Width; lane++)
                if (site.has(lane))
                    Op::opgen_body(slot<Member, Width>::get(lane)...);
        }
        store(site, at);
    }

  private:
    // With no branch between them, the lanes hide one another's waits.
    template <class Op, class Site> OPGEN_INLINE void run_gradient(const Site &site) {
        OPGEN_UNROLL
        for (int lane = 0; lane < Width; lane++)
            if (site.has(lane))
                Op::template opgen_body<effort::haste>(slot<Member, Width>::get(lane)...);
        if (__builtin_expect((wrote_nan<Member>(*this) | ...), false)) {
            OPGEN_UNROLL
            for (int lane = 0; lane < Width; lane++)
                if (site.has(lane) && (wrote_nan<Member>(*this, lane, lane + 1) | ...))
                    Op::template opgen_body<effort::care>(slot<Member, Width>::get(lane)...);
        }
    }
};

template <class Op, int Width = 1, class Site = whole_site>
OPGEN_INLINE void map_at(const typename Op::opgen_arguments &at, const Site &site = {}) {
    held<typename Op::opgen_arguments, Width> packs;
    packs.load(site, at);
    packs.template map<Op>(site, at);
}

} // namespace opgen
