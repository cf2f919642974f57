// ROW on the CPU. A row is folded by halves, in a way that depends on its length alone.
#pragma once

#include "pairwise.hpp"

#include <opgen/kernel/row.hpp>
#include <opgen/kernel/scratch.hpp>

namespace opgen::cpu {

template <class Op> struct row_mapping : row_groups<Op> {
    using groups = row_groups<Op>;
    using typename groups::across, typename groups::along, typename groups::totals;
    using values = row_values<Op, 1, 1>;
    static constexpr i64 leaf = 32;

    typename groups::arguments origin;
    axes<across> kept;
    axes<along> folded;
    i64 n;

    struct row {
        across at;
        i64 index;
        row_results<Op> known;
    };

    explicit row_mapping(const opgen_plan &plan)
        : origin(decltype(origin)::bind(plan)), kept(plan.layout->kept),
          folded(plan.layout->folded), n(plan.n) {}

    // With `shares`, the threads share a long row's pieces.
    OPGEN_OUT_OF_LINE void map(i64 index, bool shares, const totals &sums, bool is_first) const {
        row own = {kept.locate(part_of<across>::in(origin), index), index, {}};
        fold_from<0>(own, shares);
        if constexpr (traits<typename groups::rows>::written != 0)
            walk(own, 0, 1, [&](values &element, const along &, i64 i) {
                element.run_for_outputs(0, {i, n, index}, own.known);
                element.template store<typename groups::rows>(whole_site(), own.at);
            });
        if constexpr (groups::writes_elements)
            each_piece(shares, [&](i64 /*piece*/, i64 begin, i64 end) {
                walk(own, begin, end, [&](values &element, const along &at, i64 i) {
                    element.run_for_outputs(0, {i, n, index}, own.known);
                    element.template store<along>(whole_site(), at);
                    element.add_to(moved(sums, i), is_first);
                });
            });
    }

    int pieces() const { return n >= 4 * part_size ? piece_count : 1; }

  private:
    template <class Work> void each_piece(bool shares, const Work &work) const {
        const auto one = [&](i64 piece) {
            work(piece, pieces() > 1 ? piece_start(piece, n) : 0,
                 pieces() > 1 ? piece_start(piece + 1, n) : n);
        };
        for_each_index(pieces(), shares, one);
    }

    template <class Visit>
    OPGEN_INLINE void walk(const row &own, i64 begin, i64 end, const Visit &visit) const {
        values element;
        element.template load<typename groups::constants>(whole_site(), origin);
        element.template load<typename groups::rows>(whole_site(), own.at);
        const strides<along> stride = folded.axis[0].stride;
        const along start = joined(part_of<typename groups::elements>::in(own.at),
                                   part_of<typename groups::columns>::in(origin));
        i64 i = begin;
        for_each_run(folded, start, begin, end, [&](const along first, i64 count) {
            for (i64 k = 0; k < count; k++) {
                const along at = stride.move(first, k);
                element.template load<along>(whole_site(), at);
                visit(element, at, i + k);
                stay_scalar();
            }
            i += count;
        });
    }

    template <int Pass>
    OPGEN_OUT_OF_LINE pass_state<Op, Pass> fold_range(const row &own, i64 begin, i64 end) const {
        const pass_fold<Op, Pass> fold = {n};
        if (end - begin > leaf) {
            const i64 middle = begin + divide_up(end - begin, 2 * leaf) * leaf;
            return fold.combine(fold_range<Pass>(own, begin, middle),
                                fold_range<Pass>(own, middle, end));
        }
        auto acc = fold.identity();
        walk(own, begin, end, [&](values &element, const along &, i64 i) {
            element.template run<Pass>(0, {i, n, own.index}, own.known, acc);
        });
        return acc;
    }

    template <int Pass>
    void fold_from([[maybe_unused]] row &own, [[maybe_unused]] bool shares) const {
        if constexpr (Pass < groups::last_pass) {
            const pass_fold<Op, Pass> fold = {n};
            pass_state<Op, Pass> parts[piece_count];
            each_piece(shares, [&](i64 piece, i64 begin, i64 end) {
                parts[piece] = fold_range<Pass>(own, begin, end);
            });
            fold.finish(total_of_pieces(fold, parts, pieces()), own.known);
            fold_from<Pass + 1>(own, shares);
        }
    }
};

// The rows go in runs, each of which has its own totals of the `out column` arguments.
struct row_runs {
    static constexpr i64 most = 1024, most_totals = 1 << 22;
    i64 rows, n, length, count, room; // the last is for each argument's totals, in elements

    row_runs(i64 rows, i64 n, bool has_sums) : rows(rows), n(n) {
        const i64 wanted = has_sums ? max(1, smaller(most_totals / n, most)) : rows;
        length = max(1, divide_up(rows, max(wanted, 1)));
        count = divide_up(rows, length);
        room = has_sums ? divide_up(count * n, 8) * 8 : 0;
    }
};

template <class C> C total_of_runs(const bits_t<C> *first, i64 count, i64 gap) {
    if (count <= 1)
        return count ? decode<C>(*first) : 0;
    return builtin::add::combine(total_of_runs<C>(first, count / 2, gap),
                                 total_of_runs<C>(first + count / 2 * gap, count - count / 2, gap));
}

template <class... Total, class... Sum>
void store_sums(const opgen_plan &plan, const row_runs &runs, const group<Total...> &totals,
                const group<Sum...> &sums) {
    const axes<group<Sum...>> folded(plan.layout->folded);
    for_each_range(runs.n, runs.count, [&](i64 begin, i64 end) {
        for (i64 i = begin; i < end; i++) {
            const auto at = folded.locate(sums, i);
            ((*member<Sum>(at).data = encode<typename traits<Sum>::stored>(
                  total_of_runs<typename traits<Total>::stored>(
                      member<Total>(totals).data + (runs.count ? i : 0), runs.count, runs.n))),
             ...);
        }
    });
}

template <class Op> opgen_status row(const opgen_plan *plan) {
    using groups = row_groups<Op>;
    const row_mapping<Op> work(*plan);
    const row_runs runs(plan->layout->kept.size, plan->n, groups::has_sums);
    const bool shares = work.pieces() > 1 && runs.count < piece_count;
    const size_t bytes = runs.room * traits<typename groups::totals>::bytes_read;
    return with_scratch(*plan, bytes, [&](char *memory) {
        const auto totals = laid_out(types<typename groups::totals>(), memory, runs.room);
        const auto map_runs = [&](i64 begin, i64 end) {
            for (i64 row = begin * runs.length; row < smaller(end * runs.length, runs.rows); row++)
                work.map(row, shares, moved(totals, row / runs.length * runs.n),
                         row % runs.length == 0);
        };
        return catching(*plan, [&] {
            if (shares)
                map_runs(0, runs.count);
            else
                for_each_range(runs.count, runs.length * runs.n, map_runs);
            if constexpr (groups::has_sums)
                store_sums(*plan, runs, totals, groups::sums::bind(*plan));
            return OPGEN_OK;
        });
    });
}

} // namespace opgen::cpu
