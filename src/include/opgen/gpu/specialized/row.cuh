// A ROW's specialised kernel.
#pragma once

#include "passes.cuh"

#include <opgen/kernel/row.hpp>

namespace opgen::gpu {

template <class Op, class = typename Op::opgen_arguments> struct row_body;

template <class Op, class... Member> struct row_body<Op, group<Member...>> {
    using op = Op;
    using arguments = group<Member...>;
    using results = row_results<Op>;
    static constexpr int passes = opgen::passes<Op>::count;
    using no_state = pass_state<Op, passes>;
    static constexpr bool writes_elements = row_groups<Op>::writes_elements;
    static constexpr bool is_reduction = false, picks = Op::opgen_picks;
    template <class Which> static constexpr bool is_of_row = is_in<Which, typename Op::opgen_rows>;
    template <int Pass> static constexpr bool has_fast_path = Pass >= first_fast_pass<Op>;

    template <int Pass> static constexpr bool repeats = opgen::passes<Op>::template repeats<Pass>;

    template <int Pass, class Parameter>
    static __device__ __forceinline__ pass_fold<Op, Pass> fold_of(const Parameter &given) {
        return {given.row_length()};
    }

    template <int Pass, bool IsFast>
    static __device__ __forceinline__ void run(tile_element<arguments> &own, row_position at,
                                               const results &known, pass_state<Op, Pass> &total,
                                               bool is_first) {
        row_pass<Op, Pass, IsFast> pass = {
            {at.i, at.n, at.row_index, at.lane, at.has_missed, at.unmet}, known, total, is_first};
        Op::opgen_body(pass, own.template get<Member>()...);
    }
};

// A row that is searched stays in registers.
template <class Op>
using resident_t = std::conditional_t<passes<Op>::repeated != 0, with_short_rows<Op>, Op>;

template <class Op, class Tile>
struct row_specialized
    : specialized_kernel<resident_t<Op>, Tile, pass_walker<row_body<resident_t<Op>>, Tile>> {};

} // namespace opgen::gpu
