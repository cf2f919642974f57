// A thread group's running sums of the `out column` arguments, in shared memory.
#pragma once

#include "stretch.cuh"

namespace opgen::gpu {

// The sum of one column over a block's rows, in order.
template <int Index, class C>
__device__ __forceinline__ bits_t<C> over_items(const inout<Index, C> &first, int items,
                                                int pitch) {
    C acc = 0;
    for (int item = 0; item < items; item++)
        acc = builtin::add::combine(acc, decode<C>(first.data[item * pitch]));
    return encode<C>(acc);
}

template <class Op, class = typename row_groups<Op>::totals, class = typename Op::opgen_sums>
struct stretch_totals;

template <class Op, class... Total, class... Sum>
struct stretch_totals<Op, group<Total...>, group<Sum...>> {
    static constexpr int width = row_width<Op>;
    const stretch<Op> &part;

    __device__ __forceinline__ void clear() const {
        OPGEN_NO_UNROLL
        for (int e = part.rank; e < pitch(); e += part.group_size())
            fragment<group<Total...>, 1>().store(whole_policy(), moved(part.sums, e));
        __syncwarp();
    }

    template <int Width>
    __device__ __forceinline__ void add([[maybe_unused]] const row_values<Op, Width, 1> &values,
                                        [[maybe_unused]] int e) const {
        (add(member<Total>(part.sums), static_cast<const slot<Sum, Width> &>(values).values, e),
         ...);
    }

    // The block's rows, in order, make one partial row.
    __device__ __forceinline__ void leave(i64 slot) const {
        const opgen_row_work &shape = part.work.shape;
        const auto from = moved(part.sums, -part.item * pitch());
        const auto to = part.round.template totals_from<Op>(slot * shape.n + part.begin);
        __syncthreads();
        OPGEN_NO_UNROLL
        for (int e = part.item * part.group_size() + part.rank; e < part.length;
             e += shape.thread_groups.items * part.group_size())
            ((member<Total>(to).data[e] = column_of(member<Total>(from), e)), ...);
    }

  private:
    template <class C> static constexpr int chunk = smaller(int(16 / sizeof(C)), width);

    __device__ __forceinline__ int pitch() const { return part.work.shape.pitch; }

    // The chunks of a pack lie in planes of their own, or a warp's would share their banks.
    template <class C> __device__ __forceinline__ int place_of(u32 e) const {
        return e / width * chunk<C> + e % chunk<C> + e % width / chunk<C> * plane<C>();
    }
    template <class C> __device__ __forceinline__ int plane() const {
        return u32(pitch()) / (width / chunk<C>);
    }

    template <int Index, class C, int Width>
    __device__ __forceinline__ void add(const inout<Index, C> &total, const C (&more)[Width],
                                        int e) const {
        constexpr int count = smaller(Width, chunk<C>);
        bits_t<C> *at = total.data + (Width > 1 ? u32(e) / (width / chunk<C>) : place_of<C>(e));
        OPGEN_UNROLL
        for (int first = 0; first < Width; first += count, at += plane<C>()) {
            const auto earlier = pack<C, count>::load(at);
            C sums[count];
            OPGEN_UNROLL
            for (int k = 0; k < count; k++)
                sums[k] = builtin::add::combine(earlier[k], more[first + k]);
            pack<C, count>::of(sums).store(at);
        }
    }

    template <int Index, class C>
    __device__ __forceinline__ bits_t<C> column_of(const inout<Index, C> &first, int e) const {
        return over_items(moved(first, place_of<C>(e)), part.work.shape.thread_groups.items,
                          pitch());
    }
};

} // namespace opgen::gpu
