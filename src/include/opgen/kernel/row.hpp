// A ROW's arguments: which move along a row and which from row to row, and their values in one
// thread's registers.
#pragma once

#include "axes.hpp"
#include "passes.hpp"

namespace opgen {

template <class Member, class Group> constexpr bool is_in = std::is_base_of_v<Member, Group>;

template <class Group> struct running_sums;

template <int... Index, class... S> struct running_sums<group<out<Index, S>...>> {
    using type = group<inout<Index, compute_t<S>>...>;
};

template <class Op> struct row_groups {
    using arguments = typename Op::opgen_arguments;
    using elements = typename Op::opgen_elements;
    using rows = typename Op::opgen_rows;
    using columns = typename Op::opgen_columns; // that are read
    using sums = typename Op::opgen_sums;       // the `out column` arguments
    using constants = typename Op::opgen_constants;

    using along = joined_t<elements, columns>;
    using across = joined_t<elements, rows>;
    // Where `sums` add up, in their compute types.
    using totals = typename running_sums<sums>::type;

    static constexpr bool has_sums = traits<sums>::arrays != 0;
    static constexpr bool writes_elements = traits<elements>::written != 0 || has_sums;
    static constexpr int last_pass = passes<Op>::count;
};

// Those arrays that are read, end to end in a stretch of memory, with room for `count` elements
// each.
template <class... Member>
OPGEN_INLINE group<Member...> laid_out(types<group<Member...>>, [[maybe_unused]] char *start,
                                       [[maybe_unused]] i64 count) {
    [[maybe_unused]] int before = 0;
    return {Member{reinterpret_cast<decltype(Member::data)>(
        start + count * ((before += traits<Member>::is_read * traits<Member>::size) -
                         traits<Member>::is_read * traits<Member>::size))}...};
}

template <class Op, class Member, int Along, int Across, class Groups = row_groups<Op>>
using row_slot = slot<Member, is_in<Member, typename Groups::constants> ? 1
                              : is_in<Member, typename Groups::rows>    ? Across
                              : is_in<Member, typename Groups::columns> ? Along
                                                                        : Along * Across>;

template <class Op, int Along, int Across, class = typename Op::opgen_arguments> struct row_values;

// So many neighbours in one row, or one element of each of so many rows.
template <class Op, int Along, int Across, class... Member>
struct row_values<Op, Along, Across, group<Member...>> : row_slot<Op, Member, Along, Across>... {
    template <class Which> using slot_of = row_slot<Op, Which, Along, Across>;

    // `at` is any group that has the members of `Part`.
    template <class Part, class Policy, class Group>
    OPGEN_INLINE void load(const Policy &policy, const Group &at) {
        load(types<Part>(), policy, at);
    }
    template <class Part, class Policy, class Group>
    OPGEN_INLINE void store(const Policy &policy, const Group &at) const {
        store(types<Part>(), policy, at);
    }
    template <class... Part, int Width>
    OPGEN_INLINE void adopt([[maybe_unused]] const fragment<group<Part...>, Width> &loaded) {
        ((static_cast<slot_of<Part> &>(*this) = loaded), ...);
    }

    template <int Pass, bool IsFast = false>
    OPGEN_INLINE void run(int lane, const row_place &place, const row_results<Op> &known,
                          pass_state<Op, Pass> &acc, bool is_first = false) {
        row_pass<Op, Pass, IsFast> pass = {place, known, acc, is_first};
        Op::opgen_body(pass, fresh<Member>(*this, lane)...);
    }

    // Runs those lanes, from that place on, and folds them. Two chains wait less than one.
    //
    // Given `place.has_missed`, it takes no lane to be picked by `i == k`, and sets that where this
    // may be wrong. With `MayHurry`, it takes no slope to be zero times infinity: see `met_nan`.
    // In either case the caller must then run it again without.
    template <int Pass, bool MayHurry = false>
    OPGEN_INLINE auto run_along(row_place place, const row_results<Op> &known, int first = 0,
                                int end = Along) {
        constexpr bool is_fast = MayHurry && Pass >= first_fast_pass<Op>;
        constexpr int chains = Along > 4 ? 2 : 1;
        pass_state<Op, Pass> acc[chains] = {};
        int unmet = 0;
        place.unmet = &unmet;
        OPGEN_UNROLL
        for (int lane = first; lane < end; lane++, place.i++) {
            place.lane = Along > 1 ? lane : -1;
            run<Pass, is_fast>(lane, place, known, acc[lane % chains], lane - first < chains);
        }
        if constexpr (is_in<requirements, typename Op::opgen_arguments>)
            slot_of<requirements>::get(0)(!unmet | (place.has_missed && *place.has_missed),
                                          unmet - 1);
        const pass_fold<Op, Pass> fold = {place.n};
        return chains > 1 ? fold.combine(acc[0], acc[chains - 1]) : acc[0];
    }

    // Whether the fast path may have spoilt that total or, in the last pass, those lanes' outputs.
    template <int Pass>
    OPGEN_INLINE bool met_nan([[maybe_unused]] const pass_state<Op, Pass> &total,
                              [[maybe_unused]] int first = 0,
                              [[maybe_unused]] int end = Along) const {
        if constexpr (Pass < first_fast_pass<Op>)
            return false;
        else if constexpr (Pass < passes<Op>::count)
            return pass_fold<Op, Pass>::has_nan(total);
        else
            return (has_nan_along<Member>(first, end) | ...);
    }

    OPGEN_INLINE void run_for_outputs(int lane, const row_place &place,
                                      const row_results<Op> &known) {
        pass_state<Op, passes<Op>::count> none;
        run<passes<Op>::count>(lane, place, known, none);
    }

    // Adds each lane's `out column` values to its own totals or, across rows, the first `rows`
    // lanes' to the same ones. The first time, those are not read.
    OPGEN_INLINE void add_to(const typename row_groups<Op>::totals &totals, bool is_first,
                             int rows = 1) const {
        add_to(totals, types<typename Op::opgen_sums>(), is_first, rows);
    }

  private:
    template <class... Part, class Policy, class Group>
    OPGEN_INLINE void load(types<group<Part...>>, [[maybe_unused]] const Policy &policy,
                           [[maybe_unused]] const Group &at) {
        (slot_of<Part>::load(policy, member<Part>(at)), ...);
    }
    template <class... Part, class Policy, class Group>
    OPGEN_INLINE void store(types<group<Part...>>, [[maybe_unused]] const Policy &policy,
                            [[maybe_unused]] const Group &at) const {
        (slot_of<Part>::store(policy, member<Part>(at)), ...);
    }

    template <class Which> OPGEN_INLINE bool has_nan_along(int first, int end) const {
        return !is_in<Which, typename Op::opgen_rows> && wrote_nan<Which>(*this, first, end);
    }

    // An `out` starts at zero, each time that the body runs.
    template <class Which, int Width>
    static OPGEN_INLINE decltype(auto) fresh(slot<Which, Width> &own, int lane) {
        if constexpr (traits<Which>::is_written && !traits<Which>::is_read &&
                      !traits<Which>::has_small_arrays)
            return own.get(lane % Width) = 0;
        else
            return own.get(lane % Width);
    }

    template <class... Total, class... Sum>
    OPGEN_INLINE void add_to([[maybe_unused]] const group<Total...> &totals, types<group<Sum...>>,
                             [[maybe_unused]] bool is_first, [[maybe_unused]] int rows) const {
        (add(member<Total>(totals), slot_of<Sum>::values, is_first, rows), ...);
    }

    template <int Index, class C>
    static OPGEN_INLINE void add(const inout<Index, C> &total, const C *values, bool is_first,
                                 [[maybe_unused]] int rows) {
        const auto earlier = is_first ? pack<C, Along>{} : pack<C, Along>::load(total.data);
        C sums[Along];
        OPGEN_UNROLL
        for (int k = 0; k < Along; k++) {
            C more = values[k];
            OPGEN_UNROLL
            for (int row = 1; row < Across; row++)
                more = row < rows ? builtin::add::combine(more, values[row]) : more;
            sums[k] = builtin::add::combine(earlier[k], more);
        }
        pack<C, Along>::of(sums).store(total.data);
    }
};

} // namespace opgen
