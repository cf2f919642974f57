// A pack of neighbouring rows, for a thread that takes one element of each at a time.
#pragma once

#include <opgen/gpu/memory/rows.cuh>
#include <opgen/kernel/row.hpp>

namespace opgen::gpu {

// Lanes past the last row repeat it, which shows the user's code no made-up value.
template <class Group> struct across_policy {
    const strides<Group> &stride;
    u32 whole; // a bit for each array
    int last;

    template <int Width, class Member>
    __device__ __forceinline__ auto load(const Member &at) const {
        pack<typename traits<Member>::stored, Width> packed = {};
        if (whole >> traits<Member>::column & 1)
            return packed.load(at.data);
        const auto *from = at.data;
        OPGEN_UNROLL
        for (int lane = 0; lane < Width; from += lane++ < last ? stride.template of<Member>() : 0)
            packed.add(lane, *from);
        return packed;
    }

    template <class Member, class S, int Width>
    __device__ __forceinline__ void store(const Member &at, const pack<S, Width> &packed) const {
        if (whole >> traits<Member>::column & 1)
            return packed.store(at.data);
        bits_t<S> *to = at.data;
        OPGEN_UNROLL
        for (int lane = 0; lane < Width; lane++, to += stride.template of<Member>())
            if (lane <= last)
                *to = packed.code(lane);
    }
};

template <class Op, int Width> struct packed_rows {
    using groups = row_groups<Op>;
    static constexpr int width = Width;

    opgen_row_work shape;
    typename groups::arguments origin;
    opgen_packing packing;
    axes<typename groups::across> kept;
    axes<typename groups::along> folded;
};

template <class Op, int Width> struct pack_of_rows : row_groups<Op> {
    using groups = row_groups<Op>;
    using typename groups::across, typename groups::along;

    const packed_rows<Op, Width> &work;
    i64 first_row;
    int last; // lane that has a row
    across row_at;

    __device__ __forceinline__ pack_of_rows(const packed_rows<Op, Width> &work, i64 pack)
        : work(work) {
        if (work.packing.packs >> 31)
            find_rows(pack);
        else
            find_rows(u32(pack));
    }

    __device__ __forceinline__ i64 row_of(int lane) const {
        return first_row + smaller(lane, last);
    }

    __device__ __forceinline__ u32 if_complete(u32 arrays) const {
        return last == Width - 1 ? arrays : 0;
    }

    __device__ __forceinline__ across_policy<across> policy() const {
        return {work.kept.axis[0].stride, if_complete(work.shape.whole), last};
    }

    __device__ __forceinline__ along start() const {
        return joined(part_of<typename groups::elements>::in(row_at),
                      part_of<typename groups::columns>::in(work.origin));
    }

  private:
    template <class Index> __device__ __forceinline__ void find_rows(Index run) {
        const auto &inner = work.kept.axis[0];
        const i64 column = i64(divisor{work.packing.packs_per_row}.take_from(run)) * Width;
        row_at =
            inner.stride.move(work.kept.locate(part_of<across>::in(work.origin), run, 1), column);
        first_row = i64(run) * i64(inner.extent.value) + column;
        last = int(smaller(i64(inner.extent.value) - column, Width)) - 1;
    }
};

} // namespace opgen::gpu
