// The clauses of a REDUCE, SCAN or SCATTER, with the call's constants filled in.
#pragma once

#include "fragment.hpp"

namespace opgen {

template <class Op, class = typename Op::opgen_inputs, class = typename Op::opgen_outputs,
          class = typename Op::opgen_constants>
struct fold;

template <class Op, class... In, class... Out, class... Constant>
struct fold<Op, group<In...>, group<Out...>, group<Constant...>> {
    using state = typename Op::opgen_state;
    using inputs = group<In...>;
    using outputs = group<Out...>;
    using constants = group<Constant...>;
    using arrays = group<In..., Out...>;

    static_assert(sizeof(state) <= OPGEN_LARGEST_STATE, "a state has at most 128 bytes");
    static_assert(traits<arrays>::width > 0); // for its own assertion

    fragment<constants, 1> fixed;

    OPGEN_INLINE explicit fold(const constants &given) { fixed.load(whole_policy(), given); }
    OPGEN_INLINE explicit fold(const fragment<constants, 1> &loaded) : fixed(loaded) {}

    // The same clauses, whose `require` counts only if the element is one of the caller's.
    OPGEN_INLINE fold checked_if([[maybe_unused]] bool is_real) const {
        fold copy = *this;
        if constexpr (std::is_base_of_v<requirements, constants>)
            static_cast<slot<requirements, 1> &>(copy.fixed).value.is_muted = !is_real;
        return copy;
    }

    OPGEN_INLINE state identity() const {
        return Op::opgen_identity(get<Constant, 1>(fixed, 0)...);
    }

    OPGEN_INLINE state combine(const state &a, const state &b) const {
        return Op::opgen_combine(a, b, get<Constant, 1>(fixed, 0)...);
    }

    template <int Width>
    OPGEN_INLINE state load([[maybe_unused]] const fragment<inputs, Width> &from,
                            [[maybe_unused]] int lane) const {
        return Op::opgen_load(get<In, Width>(from, lane)..., get<Constant, 1>(fixed, 0)...);
    }

    // A SCATTER's index.
    template <int Width>
    OPGEN_INLINE i64 index([[maybe_unused]] const fragment<inputs, Width> &from,
                           [[maybe_unused]] int lane) const {
        return Op::opgen_at(get<In, Width>(from, lane)..., get<Constant, 1>(fixed, 0)...);
    }

    // A REDUCE's store.
    template <int Width>
    OPGEN_INLINE void finish(const state &acc, fragment<outputs, Width> &to, int lane) const {
        Op::opgen_store(acc, static_cast<slot<Out, Width> &>(to).get(lane)...,
                        get<Constant, 1>(fixed, 0)...);
    }

    // A SCAN's store.
    template <int Width>
    OPGEN_INLINE void finish(const state &acc, [[maybe_unused]] const fragment<inputs, Width> &from,
                             fragment<outputs, Width> &to, int lane) const {
        Op::opgen_store(acc, get<In, Width>(from, lane)...,
                        static_cast<slot<Out, Width> &>(to).get(lane)...,
                        get<Constant, 1>(fixed, 0)...);
    }

    // The shorthands for one element, wherever it lies.

    template <class Group> static OPGEN_INLINE fragment<inputs, 1> fetch(const Group &at) {
        fragment<inputs, 1> element;
        element.load(whole_policy(), at);
        return element;
    }

    template <class Group, class... Element>
    OPGEN_INLINE void store(const state &acc, const Group &at, const Element &...of_a_scan) const {
        fragment<outputs, 1> result;
        finish(acc, of_a_scan..., result, 0);
        result.store(whole_policy(), at);
    }

    // Lanes [First, First + Count) of a pack, in order and pairwise.
    template <int Width, int First = 0, int Count = Width>
    OPGEN_INLINE state total(const fragment<inputs, Width> &from) const {
        if constexpr (Count == 1)
            return load(from, First);
        else
            return combine(total<Width, First, Count / 2>(from),
                           total<Width, First + Count / 2, Count / 2>(from));
    }

  private:
    template <class Member, int Width>
    static OPGEN_INLINE auto get(const slot<Member, Width> &from, int lane) {
        return from.get(lane);
    }
};

} // namespace opgen
