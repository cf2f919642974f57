// The specialised kernel of a ROW: its passes, and then its outputs. A REDUCE is the case of one
// pass and only a row's outputs, and a MAP that of no pass. Each kind has a `Body`:
//
//     op, arguments, is_of_row<Member>, writes_elements
//     passes, and for each of those: fold_of<Pass>(parameter), with a `state` and a `finish`
//     results      what the passes have found for a row
//     has_fast_path<Pass>, repeats<Pass>, is_reduction, picks
//     run<Pass, IsFast>(values, position, results, state, is_first)
#pragma once

#include "best.cuh"
#include "walker.cuh"

namespace opgen::gpu {

struct nothing {};

// What a ROW's body may ask about its element.
struct row_position {
    i64 i, n, row_index;
    int lane;         // among neighbours in the row, or -1
    int *unmet;       // where a failed `require` is noted, or NULL
    bool *has_missed; // or NULL: see `with_picks`
};

template <class Values, class State> struct one_element {
    Values values;
    State state;
};

// A gradient's fast path makes NaN of zero times infinity. That is rare, so this is out of line.
template <class Body, int Pass, class State, class Values>
__device__ OPGEN_OUT_OF_LINE one_element<Values, State>
run_nan_safely(Values values, row_position position, typename Body::results known) {
    State state = {};
    Body::template run<Pass, false>(values, position, known, state, true);
    return {values, state};
}

template <class Body, class Tile> struct pass_walker : tile_walker<Body, Tile> {
    using base = tile_walker<Body, Tile>;
    using base::at, base::fetch, base::inputs, base::outputs, base::threads;
    using rows = typename base::rows;
    using along = typename base::along;
    using values = typename base::values;
    using results = typename Body::results;
    static constexpr int last_pass = Body::passes, kept = all_axes & ~Tile::folded;
    static constexpr bool is_one_pass = Tile::pass != OPGEN_ALL_PASSES;

    results known[rows::size];

    __device__ __forceinline__ void run() {
        this->template for_each_tile<base::loops_over_rows>([&] {
            recall_results();
            run_from<0>();
        });
    }

  private:
    template <int Pass> __device__ __forceinline__ void run_from() {
        if constexpr (Pass == last_pass) {
            write_outputs();
        } else if constexpr (is_one_pass && Pass + 1 < Tile::pass) {
            run_from<Pass + 1>();
        } else if constexpr (Body::template repeats<Pass>) {
            repeat<Pass>();
            run_from<Pass + 1>();
        } else {
            const auto fold = Body::template fold_of<Pass>(*at.given);
            typename decltype(fold)::state totals[rows::size];
            if constexpr (is_one_pass && Pass + 1 == Tile::pass)
                gather_splits(fold, totals);
            else
                fold_rows<Pass>(fold, totals);
            if constexpr (Pass == Tile::pass) {
                leave_split(totals);
            } else if (scope_of<Pass> == scope::cluster || threads.is_in_first_block()) {
                finish_pass(fold, totals);
                run_from<Pass + 1>();
            }
        }
    }

    template <class Fold, class State>
    __device__ __forceinline__ void finish_pass(const Fold &fold,
                                                const State (&totals)[rows::size]) {
        static_for<rows::size>([&](int row) { fold.finish(totals[row], known[row]); });
        if constexpr (is_one_pass && Tile::pass < last_pass)
            save_results();
        if constexpr (Tile::recomputes)
            inputs.forget();
    }

    // ---- The later stages of a search ----

    template <int Pass> __device__ __forceinline__ void repeat() {
        const auto fold = Body::template fold_of<Pass>(*at.given);
        constexpr int rounds = decltype(fold)::count_rounds();
        if constexpr (rounds >= 0 && along::size <= tuning::most_presorted)
            static_for<rows::size>([&](int row) { take_best<Pass, rounds>(fold, row); });
        else
            repeat_until_settled<Pass>(fold);
    }

    template <int Pass, int Rounds, class Fold>
    __device__ __forceinline__ void take_best(const Fold &fold, int row) {
        using state = typename Fold::state;
        state own[along::size];
        fill(own, fold.identity());
        static_for<along::size>([&](int index) {
            if (at.visits(element_of(row, index)) &&
                at.template has<Tile::folded>(along::element_of(index)))
                own[index] = fold_run<Pass, state, 1>(fold, row, index, nullptr);
        });
        take_in_order<Rounds>(fold, own, threads, known[row]);
    }

    template <int Pass, class Fold>
    __device__ __forceinline__ void repeat_until_settled(const Fold &fold) {
        const auto is_open = [&] {
            bool any = false;
            static_for<rows::size>([&](int row) { any |= !fold.is_settled(known[row]); });
            return threads.template any<Tile::folded>(any);
        };
        OPGEN_NO_UNROLL
        while (is_open()) {
            typename Fold::state totals[rows::size];
            fold_rows<Pass>(fold, totals);
            finish_pass(fold, totals);
        }
    }

    // ---- A body's element ----

    __device__ __forceinline__ row_position position_of(int element, int *unmet = nullptr,
                                                        bool *has_missed = nullptr) const {
        using array = tile_array<Tile, OPGEN_TILE_POSITION>;
        const int lane = array::index_of(element) % smaller(array::access, 8);
        return {at.position_of(element),
                at.given->row_length(),
                at.row_of(element),
                array::access > 1 ? lane : -1,
                unmet,
                has_missed};
    }

    // In a long row, few runs hold the element that an `i == k` picks. So each is first taken to
    // hold none, and is run again if it has missed one.
    template <class Run> static __device__ __forceinline__ void with_picks(const Run &run) {
        if constexpr (Body::picks && Tile::constants.guesses_picks) {
            bool has_missed = false;
            run(&has_missed);
            if (__builtin_expect(!has_missed, true))
                return;
        }
        run(nullptr);
    }

    // ---- A pass ----

    // No other block needs a split's totals, or a REDUCE's.
    template <int Pass>
    static constexpr scope scope_of =
        Pass == Tile::pass || Body::is_reduction ? scope::first_of_cluster : scope::cluster;

    // Neighbours in a row, which are all within the arrays or all beyond them.
    static constexpr int run_length = Tile::folded & 1   ? tile_axis<Tile, 0>::grain
                                      : Tile::folded & 2 ? tile_axis<Tile, 1>::grain
                                                         : tile_axis<Tile, 2>::grain;

    template <int Pass, class Fold, class State>
    __device__ __forceinline__ void fold_rows(const Fold &fold, State (&totals)[rows::size]) {
        if constexpr (base::loops_along_rows) {
            fill(totals, fold.identity());
            this->template for_each_tile<true>([&] {
                State more[rows::size];
                fold_tile<Pass>(fold, more);
                static_for<rows::size>(
                    [&](int row) { totals[row] = fold.combine(totals[row], more[row]); });
            });
        } else {
            fold_tile<Pass>(fold, totals);
        }
        if constexpr (Tile::spread > 1)
            threads.reduce_spread(fold, totals, int(at.given->row_length() / at.x.width));
        else
            threads.template reduce<Tile::folded, scope_of<Pass>>(fold, totals);
    }

    template <int Pass, class Fold, class State>
    __device__ __forceinline__ void fold_tile(const Fold &fold, State (&totals)[rows::size]) {
        fill(totals, fold.identity());
        static_for<along::size, run_length>([&](int first) {
            static_for<rows::size>([&](int row) {
                if (!at.visits(element_of(row, first)))
                    return;
                State more;
                with_picks([&](auto has_missed) {
                    more = fold_run<Pass, State>(fold, row, first, has_missed);
                });
                if (at.template has<Tile::folded>(along::element_of(first)))
                    totals[row] = first == 0 ? more : fold.combine(totals[row], more);
            });
        });
        if constexpr (Body::template has_fast_path<Pass>)
            static_for<rows::size>([&](int row) {
                if (__builtin_expect(fold.has_nan(totals[row]), false))
                    totals[row] = fold_nan_safely<Pass, State>(fold, row);
            });
    }

    static __device__ __forceinline__ constexpr int element_of(int row, int index) {
        return rows::element_of(row) + along::element_of(index);
    }

    template <int Pass, class State, int Length = run_length, class Fold>
    __device__ __forceinline__ State fold_run(const Fold &fold, int row, int first,
                                              bool *has_missed) {
        const auto add = [&](State &total, int lane, bool is_first) {
            const int element = element_of(row, first + lane);
            values own = fetch(element);
            Body::template run<Pass, Body::template has_fast_path<Pass>>(
                own, position_of(element, nullptr, has_missed), known[row], total, is_first);
            return total;
        };
        State total = {};
        if constexpr (Body::is_reduction) {
            return pairwise<Length>(fold, [&](int lane) { return add(total, lane, true); });
        } else { // a chain lets products fuse with their sum
            static_for<Length>([&](int lane) { add(total, lane, lane == 0); });
            return total;
        }
    }

    // The NaN-safe path loads its inputs again. Otherwise they would all keep their registers.
    template <int Pass, class State, class Fold>
    __device__ __forceinline__ State fold_nan_safely(const Fold &fold, int row) {
        State total = fold.identity();
        OPGEN_NO_UNROLL
        for (int index = 0; index < along::size; index++) {
            const int element = element_of(row, index);
            if (at.has(element))
                total = fold.combine(
                    total, run_nan_safely<Body, Pass, State>(inputs.reload(at, element),
                                                             position_of(element), known[row])
                               .state);
        }
        return total;
    }

    // ---- From launch to launch. A row's first thread writes for it. ----

    template <class Write> __device__ __forceinline__ void for_each_row(const Write &write) const {
        static_for<rows::size>([&](int row) {
            if (at.template visits<kept>(rows::element_of(row)))
                write(row, at.row_of(rows::element_of(row)),
                      at.template has<kept>(rows::element_of(row)));
        });
    }

    __device__ __forceinline__ i64 split() const {
        return at.template offset_in<tile_array<Tile, OPGEN_TILE_SPLIT>>(0);
    }

    template <class State>
    __device__ __forceinline__ void leave_split(const State (&totals)[rows::size]) const {
        const opgen_tile_grid &grid = at.given->grid;
        for_each_row([&](int row, i64 number, bool exists) {
            if (exists && at.template leads<Tile::folded, true>())
                static_cast<State *>(grid.states)[split() * grid.rows + number] = totals[row];
        });
    }

    // Every block finds the totals for itself, which takes less time than a launch would.
    template <class Fold, class State>
    __device__ __forceinline__ void gather_splits(const Fold &fold, State (&totals)[rows::size]) {
        using group = tile_group<Tile, Tile::folded>;
        const opgen_tile_grid &grid = at.given->grid;
        fill(totals, fold.identity());
        const auto *states = static_cast<const State *>(grid.earlier_states);
        constexpr int depth = sizeof totals > 32 ? 2 : 4; // of loads that wait together
        OPGEN_NO_UNROLL
        for (int first = group::rank(); first < grid.splits; first += depth * group::size)
            static_for<depth * group::size, group::size>([&](int more) {
                const int from = smaller(first + more, grid.splits - 1);
                for_each_row([&](int row, i64 number, bool) {
                    const State both = fold.combine(totals[row], states[from * grid.rows + number]);
                    totals[row] = from == first + more ? both : totals[row];
                });
            });
        threads.template reduce<Tile::folded, scope::block>(fold, totals);
    }

    // The launch for each pass has results of its own, since its other blocks may yet read the
    // last.
    __device__ __forceinline__ results *saved_by(int pass) const {
        return static_cast<results *>(at.given->grid.results) + pass % 2 * at.given->grid.rows;
    }

    __device__ __forceinline__ void save_results() const {
        for_each_row([&](int row, i64 number, bool exists) {
            if (exists && split() == 0 && at.template leads<Tile::folded, true>())
                saved_by(Tile::pass)[number] = known[row];
        });
    }

    __device__ __forceinline__ void recall_results() {
        fill(known, results());
        if constexpr (Tile::pass > 1)
            for_each_row(
                [&](int row, i64 number, bool) { known[row] = saved_by(Tile::pass - 1)[number]; });
    }

    // ---- The outputs ----

    using written = std::conditional_t<Body::writes_elements, typename base::whole, rows>;
    static constexpr int batch = 8;

    // So many elements in turn are all within the arrays, or all beyond them.
    template <int A = 0> static constexpr int count_alike() {
        if constexpr (A == OPGEN_TILE_RANK)
            return 1;
        else if (constexpr int count = written::template count<A>;
                 count == 1 || tile_axis<Tile, A>::is_full)
            return count * count_alike<A + 1>();
        else
            return tile_axis<Tile, A>::grain;
    }

    __device__ __forceinline__ void write_outputs() {
        constexpr bool loops = base::loops_along_rows && Body::writes_elements;

        if constexpr (base::loops_along_rows && !loops) {
            base::move(at, at.cluster[Tile::loop_axis]);
            inputs.template load<true>(at);
        }
        this->template for_each_tile<loops>([&] {
            this->write_tile([&] {
                constexpr int alike = count_alike();
                static_for<written::size, alike>([&](int start) {
                    if (!at.visits(written::element_of(start)))
                        return;
                    static_for<alike / batch>(
                        [&](int at) { write_batch<batch>(start + at * batch); });
                    if constexpr (alike % batch > 0)
                        write_batch<alike % batch>(start + alike / batch * batch);
                });
            });
        });
    }

    // With no branch between them, its elements hide one another's waits.
    template <int Count> __device__ __forceinline__ void write_batch(int first) {
        constexpr bool is_fast = Body::template has_fast_path<last_pass>;
        values found[Count];
        int unmet;
        with_picks([&](auto has_missed) {
            unmet = 0;
            static_for<Count>([&](int lane) {
                const int element = written::element_of(first + lane);
                typename Body::no_state none;
                found[lane] = fetch(element);
                Body::template run<last_pass, is_fast>(found[lane],
                                                       position_of(element, &unmet, has_missed),
                                                       known[rows::index_of(element)], none, true);
            });
        });
        member<requirements>(at.given->arguments)
            .value()(!unmet | !at.has(written::element_of(first)), unmet - 1);
        if constexpr (is_fast)
            mend_nans(found, first);
        static_for<Count>(
            [&](int lane) { outputs.put(at, written::element_of(first + lane), found[lane]); });
    }

    template <int Count>
    __device__ __forceinline__ void mend_nans(values (&found)[Count], int first) {
        bool has_nan = false;
        static_for<Count, 2>([&](int lane) {
            has_nan |= outputs.has_nan(written::element_of(first + lane), found[lane],
                                       found[smaller(lane + 1, Count - 1)]);
        });
        if (__builtin_expect(!has_nan, true))
            return;
        OPGEN_NO_UNROLL
        for (int lane = 0; lane < Count; lane++) {
            const int element = written::element_of(first + lane);
            results of_row = known[0];
            static_for<rows::size>(
                [&](int row) { of_row = row == rows::index_of(element) ? known[row] : of_row; });
            const values mended = run_nan_safely<Body, last_pass, typename Body::no_state>(
                                      inputs.reload(at, element), position_of(element), of_row)
                                      .values;
            static_for<Count>([&](int k) { found[k] = k == lane ? mended : found[k]; });
        }
    }
};

} // namespace opgen::gpu
