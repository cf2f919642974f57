// REDUCE, in any order, along rows that are contiguous. A row may start anywhere and have any
// length: its aligned packs are loaded whole, and its ends one element at a time.
#pragma once

#include <opgen/gpu/grid/partials.cuh>
#include <opgen/gpu/memory/rows.cuh>
#include <opgen/kernel/fold.hpp>

namespace opgen::gpu {

template <class Op> struct row_reduction {
    using state = typename Op::opgen_state;
    using inputs = typename Op::opgen_inputs;
    using arrays = typename fold<Op>::arrays;
    static constexpr int width = traits<inputs>::width;
    static constexpr int depth =
        tuning::row_reduce_depth<width, width * traits<inputs>::bytes_read>;

    opgen_row_shape shape;
    arrays origin;
    typename Op::opgen_constants constants;
    i64 results;
    axes<arrays> kept;
    axes<inputs> folded;

    row_reduction(const opgen_plan &plan, const opgen_layout &layout, const opgen_row_shape &shape)
        : shape(shape), origin(arrays::bind(plan)), constants(decltype(constants)::bind(plan)),
          results(layout.kept.size), kept(layout.kept), folded(layout.folded) {}

    // One lane's part of a piece.
    __device__ __forceinline__ state of_piece(const fold<Op> &clauses, inputs row, i64 piece,
                                              int lane) const {
        if (folded.rank > 1) {
            i64 number = piece;
            piece = divisor{shape.pieces_per_row}.take_from(number);
            row = folded.locate(row, number, 1);
        }
        const int lanes = 1 << shape.log_lanes;
        const i64 length = i64(folded.axis[0].extent.value);
        const int head = int(smaller(length, -leading_misalignment<width>(row) & (width - 1)));
        const i64 first = head + (piece * depth * lanes + lane) * width;
        const int left = int(smaller(length - first, INT32_MAX)), gap = lanes * width;
        held<inputs, width> packs[depth];
        OPGEN_UNROLL
        for (int d = 0; d < depth; d++)
            if (d * gap + width <= left)
                packs[d].load(whole_site(), moved(moved(row, first), d * gap));

        state total = clauses.identity();
        const int ends = width > 1 && piece == 0 ? head + (int(length - head) & (width - 1)) : 0;
        OPGEN_NO_UNROLL
        for (int at = lane; at < ends; at += lanes) {
            const auto element = clauses.fetch(moved(row, at < head ? at : length - ends + at));
            total = clauses.combine(total, clauses.load(element, 0));
        }
        OPGEN_UNROLL
        for (int d = 0; d < depth; d++)
            if (d * gap + width <= left)
                total = clauses.combine(total, clauses.total(packs[d]));
        return total;
    }
};

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS, OPGEN_RESIDENT_BLOCKS)
    reduce_rows(const __grid_constant__ row_reduction<Op> work, const opgen_scratch scratch) {
    const opgen_teams &teams = work.shape.teams;
    const seat own({false, teams.items, teams.team, teams.splits, teams.groups}, blockIdx.x);
    const i64 result = i64(own.group) * teams.items + own.item;
    const bool exists = result < work.results;
    const auto at = work.kept.locate(work.origin, exists ? result : 0);
    const int log_lanes = work.shape.log_lanes, lane = own.member & ((1 << log_lanes) - 1);
    await_stream();

    const fold<Op> clauses(work.constants);
    auto acc = clauses.identity();
    OPGEN_NO_UNROLL
    for (i64 piece = (own.split * teams.team + own.member) >> log_lanes;
         exists && piece < work.shape.pieces; piece += teams.splits * teams.team >> log_lanes)
        acc = clauses.combine(
            acc, work.of_piece(clauses, part_of<typename Op::opgen_inputs>::in(at), piece, lane));
    if (finish_item(clauses, acc, teams, own, scratch) && exists && own.member == 0)
        clauses.store(acc, at);
}

} // namespace opgen::gpu
