// Outputs that may fold: `folded`, `out column`, `inout row`, and a derived gradient.
#pragma once

#include "builtin.hpp"
#include "small_arrays.hpp"

namespace opgen {

// An operator's `opgen_folded` lists these.
template <int Index, class S, class Builtin> struct folded {
    using stored = S;
    using total = compute_t<S>;
    using unnumbered = folded<0, S, Builtin>;
    static constexpr int index = Index;
    static constexpr bool commutes_exactly = true;

    // Unlike +0, it changes no sum.
    static OPGEN_INLINE total identity() {
        constexpr bool adds = std::is_same_v<Builtin, builtin::add>;
        return adds && std::is_floating_point_v<total> ? total(-0.0) : of_nothing();
    }
    static OPGEN_INLINE total of_nothing() {
        if constexpr (std::is_same_v<Builtin, builtin::min>)
            return highest<S>();
        else if constexpr (std::is_same_v<Builtin, builtin::max>)
            return lowest<S>();
        else
            return 0;
    }
    static OPGEN_INLINE total combine(total a, total b) { return Builtin::combine(a, b); }
};

template <int Index, class Folded> struct folded_among { using type = void; };
template <int Index, class First, class... Rest> struct folded_among<Index, types<First, Rest...>> {
    using type = std::conditional_t<First::index == Index, First,
                                    typename folded_among<Index, types<Rest...>>::type>;
};

// Or void, if that argument cannot fold.
template <class Op, int Index>
using folded_at = typename folded_among<Index, typename Op::opgen_folded>::type;

// Calls `visit` with that argument's `unnumbered`, so outputs that are alike share their code.
template <class Visit, class... Folded>
OPGEN_INLINE void visit_folded(types<Folded...>, int index, const Visit &visit) {
    const auto try_type = [&](auto own) {
        constexpr u32 alike =
            ((u32(std::is_same_v<typename Folded::unnumbered, typename decltype(own)::unnumbered>)
              << Folded::index) |
             ...);
        if constexpr ((alike & -alike) == 1U << decltype(own)::index)
            if (alike >> index & 1)
                visit(typename decltype(own)::unnumbered());
    };
    (try_type(Folded()), ...);
}

// ---- For kernels that take any layout, and so fold nothing: see src/plan/chunks.c ---------------

template <class Op, class Member> struct widen_member { using type = Member; };
template <class Op, int Index, class S> struct widen_member<Op, out<Index, S>> {
    using type =
        out<Index, std::conditional_t<std::is_void_v<folded_at<Op, Index>>, S, compute_t<S>>>;
};
template <class Op, class Array, int... Extent>
struct widen_member<Op, small_array<Array, Extent...>> {
    using type = small_array<typename widen_member<Op, Array>::type, Extent...>;
};
template <class Op, class... Member> struct widen_member<Op, group<Member...>> {
    using type = group<typename widen_member<Op, Member>::type...>;
};

// The operator, with those outputs in their compute types. Each kind has its own groups.
template <class Op, class Group> using widened_group = typename widen_member<Op, Group>::type;

template <class Op, class = void> constexpr bool has_clauses = false;
template <class Op> constexpr bool has_clauses<Op, std::void_t<typename Op::opgen_outputs>> = true;

template <class Op, bool = has_clauses<Op>, class = void> struct widened_groups : Op {
    using opgen_arguments = widened_group<Op, typename Op::opgen_arguments>;
};
template <class Op> struct widened_groups<Op, true> : Op {
    using opgen_outputs = widened_group<Op, typename Op::opgen_outputs>;
};
template <class Op>
struct widened_groups<Op, false, std::void_t<typename Op::opgen_elements>> : Op {
    using opgen_arguments = widened_group<Op, typename Op::opgen_arguments>;
    using opgen_elements = widened_group<Op, typename Op::opgen_elements>;
    using opgen_rows = widened_group<Op, typename Op::opgen_rows>;
    using opgen_sums = widened_group<Op, typename Op::opgen_sums>;
};
template <class Op> struct widened : widened_groups<Op> {};

template <class Op> constexpr bool is_widened = false;
template <class Op> constexpr bool is_widened<widened<Op>> = true;

template <class Op> struct unwidened { using type = Op; };
template <class Op> struct unwidened<widened<Op>> { using type = Op; };

template <class Folded> constexpr bool any_is_narrow = false;
template <class... Folded>
constexpr bool any_is_narrow<types<Folded...>> = (is_narrow<typename Folded::stored> || ...);

// Where it can, it is the operator itself, whose code is there already.
template <class Op>
using widened_t =
    std::conditional_t<Op::opgen_always_folds ||
                           (Op::opgen_is_derived && any_is_narrow<typename Op::opgen_folded>),
                       widened<Op>, Op>;

// For a call that folds nothing, which some operators never have.
template <class Op> using unfolded_t = std::conditional_t<Op::opgen_always_folds, widened<Op>, Op>;

} // namespace opgen
