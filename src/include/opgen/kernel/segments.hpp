// What both back ends need for `segments`.
//
// Each offset is a cut. Cut t ends stretch t, so segment s is stretch s + 1, and the elements that
// no segment holds are the first stretch and the last. Work is shared out along a path through all
// the elements and cuts in order, so neither a long segment nor many empty ones fall to one worker.
#pragma once

#include "axes.hpp"
#include "fold.hpp"

namespace opgen {

template <class Op, class = void> constexpr bool is_ragged = false;
template <class Op> constexpr bool is_ragged<Op, std::void_t<typename Op::opgen_offsets>> = true;

// What comes before it on the path.
struct waypoint {
    i64 elements, cuts;
};

template <class Member> constexpr int lookups_in = 0;
template <int Index, class S> constexpr int lookups_in<lookup<Index, S>> = 1;
template <class... Member> constexpr int lookups_in<group<Member...>> = (lookups_in<Member> + ...);

template <class Op, bool IsMirrored = false> struct cuts_of {
    using S = typename Op::opgen_offsets::stored;
    // A cut costs about as much as so many elements, which cost more if they look something up.
    static constexpr int weight = lookups_in<typename Op::opgen_constants> > 1 ? 1 : 4;

    table<S> offsets;
    i64 n;

    OPGEN_INLINE i64 count() const { return offsets.size; }
    OPGEN_INLINE i64 length_of_path() const { return n + weight * count(); }

    // Within [0, n], whatever the offsets hold.
    OPGEN_INLINE i64 operator[](i64 cut) const {
        const i64 at = IsMirrored ? count() - 1 - cut : cut;
        const S offset = decode<S>(offsets.data[at * offsets.stride]);
        const i64 within = offset > 0 ? i64(smaller(u64(offset), u64(n))) : 0;
        return IsMirrored ? n - within : within;
    }

    OPGEN_INLINE i64 start_of(i64 stretch) const { return stretch > 0 ? (*this)[stretch - 1] : 0; }
    OPGEN_INLINE i64 end_of(i64 stretch) const { return stretch < count() ? (*this)[stretch] : n; }

    // A search by this never goes back as the distance grows, even among cuts that are out of
    // order.
    OPGEN_INLINE bool comes_before(i64 cut, i64 distance) const {
        return (*this)[cut] + weight * cut < distance;
    }

    OPGEN_INLINE waypoint after(i64 passed, i64 distance) const {
        const i64 rest = smaller(distance - weight * passed, n), least = start_of(passed);
        return {rest > least ? rest : least, passed};
    }
};

// The clauses as a segment of that length sees them.
template <class Fold> OPGEN_INLINE Fold with_count(Fold clauses, [[maybe_unused]] i64 n) {
    if constexpr (std::is_base_of_v<count, typename Fold::constants>)
        static_cast<slot<count, 1> &>(clauses.fixed).value = n;
    return clauses;
}

// `start` and `end` are neighbouring cuts.
template <class Fold> OPGEN_INLINE void require_order(const Fold &clauses, i64 start, i64 end) {
    member<slot<requirements, 1>>(clauses.fixed).value(start <= end, offsets_are_sorted);
}

// Every lane of the pack gets that `i`.
template <class Group, int Width>
OPGEN_INLINE fragment<Group, Width> with_position(fragment<Group, Width> packs,
                                                  [[maybe_unused]] i64 i) {
    if constexpr (std::is_base_of_v<position, Group>)
        static_cast<slot<position, Width> &>(packs) = {i, 0, -1};
    return packs;
}

// A REDUCE's outputs, which have a value for each segment.
template <class Op> struct segment_results {
    using outputs = typename Op::opgen_outputs;

    outputs first;
    strides<outputs> step;

    OPGEN_INLINE outputs operator[](i64 segment) const { return step.move(first, segment); }
};

// Arrays along their one axis.
template <class Group> struct ragged_arrays {
    Group origin;
    strides<Group> step;

    OPGEN_INLINE Group operator[](i64 index) const { return step.move(origin, index); }
};

} // namespace opgen
