// MAP on rows of whole, aligned packs, where an array may also be broadcast along the row. That is
// the commonest layout after the contiguous one, and moves too few bytes to hide the general
// kernel's decisions.
#pragma once

#include "rows.cuh"

namespace opgen::gpu {

template <class... Member>
bool is_regular(const group<Member...> &origin, const opgen_axes &planned) {
    constexpr int width = traits<group<Member...>>::width;
    [[maybe_unused]] const auto suits = [&](auto own) {
        const i64 step = stride_of<decltype(own)>::in(planned.stride[0]).elements;
        return !is_array<decltype(own)> || step == 0 ||
               (step == 1 && stays_aligned<width>(group<decltype(own)>{own}, planned, 1));
    };
    return planned.extent[0] % width == 0 && planned.size > 1 &&
           (suits(member<Member>(origin)) && ...);
}

template <class Group> struct regular_site : whole_row_site<Group> {
    template <int Width, class Member>
    __device__ __forceinline__ auto load(const Member &at) const {
        using packed = pack<typename traits<Member>::stored, Width>;
        return this->template step<Member>() == 0 ? packed::splat(*at.data) : packed::load(at.data);
    }
};

template <class Op> struct regular_map {
    using arguments = typename Op::opgen_arguments;
    static constexpr int width = traits<arguments>::width, depth = 2, threads = 128;

    arguments origin;
    rows<arguments, width> all;
};

template <class Op>
__global__ void __launch_bounds__(regular_map<Op>::threads)
    map_regular(const __grid_constant__ regular_map<Op> work) {
    using shape = regular_map<Op>;
    using arguments = typename Op::opgen_arguments;
    const i64 first = i64(blockIdx.x) * (shape::depth * shape::threads) + threadIdx.x;
    const regular_site<arguments> site = {{{}, work.all.stride()}};
    arguments at[shape::depth];
    held<arguments, shape::width> packs[shape::depth];
    await_stream();
    OPGEN_UNROLL
    for (int d = 0; d < shape::depth; d++) {
        at[d] = work.all.find_aligned(work.origin,
                                      smaller(first + d * shape::threads, work.all.packs - 1));
        packs[d].load(site, at[d]);
    }
    OPGEN_UNROLL
    for (int d = 0; d < shape::depth; d++)
        if (first + d * shape::threads < work.all.packs)
            packs[d].template map<Op>(site, at[d]);
}

template <class Op> opgen_status launch_regular_map(const opgen_plan *plan) {
    const regular_map<Op> work = {Op::opgen_arguments::bind(*plan),
                                  {plan->layout->kept, true, false}};
    return launch<map_regular<Op>>(
        *plan, {divide_up(work.all.packs, work.depth * work.threads), work.threads}, work);
}

} // namespace opgen::gpu
