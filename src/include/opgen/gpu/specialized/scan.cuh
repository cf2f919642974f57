// A SCAN's specialised kernel. Each thread has one run of each of its lines, and a block or a
// cluster goes along those a tile at a time. For `reverse`, every order is mirrored.
#pragma once

#include "clauses.cuh"
#include "walker.cuh"

namespace opgen::gpu {

template <class Op> struct scan_body : clauses_body<Op> {
    template <class> static constexpr bool is_of_row = false;
};

template <class Op, class Tile>
struct scan_walker : tile_walker<scan_body<Op>, Tile, Op::opgen_reverse> {
    using body = scan_body<Op>;
    using base = tile_walker<body, Tile, Op::opgen_reverse>;
    using base::at, base::fetch, base::outputs, base::threads;
    using lines = typename base::rows;
    using along = typename base::along;
    using state = typename Op::opgen_state;
    using values = typename base::values;
    static constexpr int axis = Tile::folded / 2, size = base::whole::size;

    __device__ __forceinline__ void run() {
        const tile_fold<Op> fold(*at.given);
        state carried[lines::size];
        fill(carried, fold.identity());
        this->template for_each_tile<base::loops_along_rows>([&] {
            state loaded[size], totals[lines::size];
            fold_runs(fold, loaded, totals);
            threads.template scan<axis>(fold, totals, carried);
            this->write_tile([&] { scan_runs(fold, loaded, totals); });
        });
    }

  private:
    // `visit` gets a line, and an element of it.
    template <class Visit> __device__ __forceinline__ void in_order(const Visit &visit) const {
        static_for<along::size>([&](int index) {
            static_for<lines::size>([&](int line) {
                const int own = Op::opgen_reverse ? along::size - 1 - index : index;
                const int element = lines::element_of(line) + along::element_of(own);
                if (at.visits(element))
                    visit(line, element);
            });
        });
    }

    __device__ __forceinline__ void fold_runs(const tile_fold<Op> &fold, state (&loaded)[size],
                                              state (&totals)[lines::size]) {
        fill(totals, fold.identity());
        in_order([&](int line, int element) {
            values own = fetch(element);
            loaded[element] = body::load(own);
            if (at.template has<Tile::folded>(element))
                totals[line] = fold.combine(totals[line], loaded[element]);
        });
    }

    __device__ __forceinline__ void scan_runs(const tile_fold<Op> &fold,
                                              const state (&loaded)[size],
                                              state (&before)[lines::size]) {
        values found[size];
        in_order([&](int line, int element) {
            const state next =
                fold.checked_if(at.has(element)).combine(before[line], loaded[element]);
            found[element] = fetch(element);
            body::store_element(Op::opgen_exclusive ? before[line] : next, found[element]);
            before[line] = next;
        });
        static_for<size>([&](int element) {
            if (at.visits(element))
                outputs.put(at, element, found[element]);
        });
    }
};

template <class Op, class Tile>
struct scan_specialized : specialized_kernel<Op, Tile, scan_walker<Op, Tile>> {};

} // namespace opgen::gpu
