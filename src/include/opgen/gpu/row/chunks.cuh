// A long row as chunks, which one cluster's warps read from the cache in each pass. How a row is
// cut follows from its length alone, so its result does not depend on how many blocks share it.
#pragma once

#include "stretch.cuh"

namespace opgen::gpu {

template <class Op, class Work> struct chunked_row : row_groups<Op> {
    using groups = row_groups<Op>;
    using typename groups::along, typename groups::columns, typename groups::elements;
    static constexpr int width = Work::width, turn = width * warp_size;

    const Work &work;
    const u32 row = blockIdx.x / u32(work.shape.cluster);
    const u32 block = blockIdx.x % u32(work.shape.cluster);
    const u32 n = u32(work.shape.n), chunk_length = u32(work.shape.piece);
    const typename groups::across row_at = work.locate(row);
    const along at =
        settled(joined(part_of<elements>::in(row_at), part_of<columns>::in(work.origin)));
    const bool is_whole = work.step.arrays_are_contiguous() && is_aligned<width>(at);
    fragment<joined_t<typename groups::rows, typename groups::constants>, 1> fixed;

    __device__ __forceinline__ void start() {
        fixed.load(whole_policy(),
                   joined(row_at, part_of<typename groups::constants>::in(work.origin)));
        if (is_whole && lane_id() == 0)
            for_each_chunk([&](int, u32 begin, u32 end) {
                prefetch(moved(part_of<elements>::in(at), begin), smaller(end - begin, 4 * turn));
            });
    }

    // Of this warp's.
    template <class Visit>
    __device__ __forceinline__ void for_each_chunk(const Visit &visit) const {
        const int blocks = work.shape.cluster;
        OPGEN_NO_UNROLL
        for (int chunk = warp_id() * blocks + block; chunk < work.shape.parts;
             chunk += blockDim.x / warp_size * blocks)
            visit(chunk, chunk * chunk_length, smaller((chunk + 1) * chunk_length, n));
    }

    // Shows this lane's packs of a chunk, and then any single element at the row's end.
    template <class Visit>
    __device__ __forceinline__ void for_each_pack(u32 begin, u32 end, const Visit &visit) const {
        const u32 last = end / width * width;
        u32 i = begin + lane_id() * width;
        row_values<Op, width, 1> ahead = {};
        if (i < last)
            ahead = load_pack(i);
        OPGEN_NO_UNROLL
        for (; i < last; i += turn) {
            auto values = ahead;
            if (i + turn < last)
                ahead = load_pack(i + turn);
            visit(values, i & (top_position / width * width));
        }
        if (width > 1 && last + lane_id() < end) {
            auto values = load_one(last + lane_id());
            visit(values, last + lane_id());
        }
    }

    __device__ __forceinline__ row_values<Op, 1, 1> load_one(u32 i) const {
        row_values<Op, 1, 1> values;
        values.template load<along>(whole_policy(), work.step.move(at, i));
        return values;
    }

    template <int Pass, int Width>
    __device__ __forceinline__ auto run(row_values<Op, Width, 1> &values, u32 i,
                                        const row_results<Op> &known) const {
        values.adopt(fixed);
        return values.template run_along<Pass>({i, work.shape.n, work.shape.first_row + row},
                                               known);
    }

    template <int Width>
    __device__ __forceinline__ void write(row_values<Op, Width, 1> &values, u32 i,
                                          const row_results<Op> &known) const {
        run<groups::last_pass>(values, i, known);
        values.template store<elements>(policy<Width>(i), work.step.move(at, i));
        if (i == 0)
            values.template store<typename groups::rows>(whole_policy(), row_at);
    }

  private:
    // A compiler that sees this bound drops each comparison with a cut beyond the row.
    static constexpr u32 top_position = 0x7FFFFFFF;

    template <int Width> __device__ __forceinline__ row_policy<along> policy(u32 i) const {
        return {work.step, (1U << Width) - 1, i >= Width && i + 2 * Width <= n};
    }

    __device__ __forceinline__ row_values<Op, width, 1> load_pack(u32 i) const {
        row_values<Op, width, 1> values;
        if (__builtin_expect(is_whole, true))
            values.template load<along>(whole_policy(), moved(at, i));
        else
            values.template load<along>(policy<width>(i), work.step.move(at, i));
        return values;
    }

    template <class... Member>
    static __device__ __forceinline__ void prefetch([[maybe_unused]] const group<Member...> &own,
                                                    [[maybe_unused]] int count) {
        ((traits<Member>::is_read
              ? prefetch_bytes(opgen::member<Member>(own).data, count * traits<Member>::size)
              : void()),
         ...);
    }
};

} // namespace opgen::gpu
