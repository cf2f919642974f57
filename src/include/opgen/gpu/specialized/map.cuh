// A MAP's specialised kernel.
#pragma once

#include "passes.cuh"

namespace opgen::gpu {

template <class Op, class = typename Op::opgen_arguments> struct map_body;

template <class Op, class... Member> struct map_body<Op, group<Member...>> {
    using op = Op;
    using arguments = group<Member...>;
    using results = nothing;
    using no_state = nothing;
    static constexpr int passes = 0;
    static constexpr bool writes_elements = true, is_reduction = false, picks = false;
    template <class> static constexpr bool is_of_row = false;
    template <int> static constexpr bool has_fast_path = has_efforts<Op>;

    template <int, bool IsFast, class... Unused>
    static __device__ __forceinline__ void run(tile_element<arguments> &own, const Unused &...) {
        if constexpr (has_efforts<Op>)
            Op::template opgen_body<(IsFast ? effort::fast : effort::nan_safe)>(
                own.template get<Member>()...);
        else
            Op::opgen_body(own.template get<Member>()...);
    }
};

template <class Op, class Tile>
struct map_specialized : specialized_kernel<Op, Tile, pass_walker<map_body<Op>, Tile>> {};

} // namespace opgen::gpu
