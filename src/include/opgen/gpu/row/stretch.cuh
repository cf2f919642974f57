// A thread group's stretch of a row: where it lies, its copy in shared memory, and the body's view
// of it.
#pragma once

#include "rounds.cuh"

#include <opgen/gpu/memory/pieces.cuh>
#include <opgen/gpu/memory/rows.cuh>

namespace opgen::gpu {

template <class Op> struct staged_rows {
    using groups = row_groups<Op>;
    using elements = typename groups::elements;
    using along = typename groups::along;
    static constexpr int width = row_width<Op>;

    opgen_row_work shape;
    typename groups::arguments origin;
    strides<along> step;
    axes<typename groups::across> kept;

    __device__ __forceinline__ typename groups::across locate(i64 row) const {
        const auto first = part_of<typename groups::across>::in(origin);
        return kept.rank == 1 && row >> 32 == 0 ? kept.axis[0].stride.move(first, u32(row))
                                                : kept.locate(first, row);
    }
};

// Left to itself, nvcc adds a row's offset to these again for every pack.
template <class... Member>
__device__ __forceinline__ group<Member...> settled([[maybe_unused]] const group<Member...> &at) {
    return {Member{in_global_memory<bits_t<typename traits<Member>::stored>>(
        wrapped(i64(member<Member>(at).data)))}...};
}

// Where each array in global memory is known to be contiguous too.
struct contiguous_policy : whole_policy {};

// As one thread of the thread group sees it.
template <class Op> struct stretch : row_groups<Op> {
    using groups = row_groups<Op>;
    using typename groups::along, typename groups::columns, typename groups::elements;
    using typename groups::totals;
    static constexpr int width = staged_rows<Op>::width;

    const staged_rows<Op> &work;
    const row_round &round;
    const int rank, group_index, item, part, split;
    const int length; // of the stretch, which at the row's end may be empty
    const i64 begin;
    const totals sums; // in shared memory

    i64 row;
    int count; // of elements; zero if there is no such row
    typename groups::across row_at;
    along at;
    elements tile; // the copy
    fragment<joined_t<typename groups::rows, typename groups::constants>, 1> fixed;
    row_results<Op> known = {};

    __device__ __forceinline__ stretch(const staged_rows<Op> &work, const row_round &round,
                                       int split)
        : work(work), round(round), rank(int(threadIdx.x) & (group_size() - 1)),
          group_index(int(threadIdx.x >> work.shape.log_group_size)),
          item(group_index & (work.shape.thread_groups.items - 1)),
          part(group_index >> work.shape.log_items), split(split), length(find_length()),
          begin(i64(u64(u32(place())) * u32(work.shape.stretch))),
          sums(pinned(in_shared<totals>(traits<elements>::bytes_read))) {}

    __device__ __forceinline__ int group_size() const {
        return work.shape.thread_groups.group_size;
    }

    // Among all the stretches of the row.
    __device__ __forceinline__ int place() const { return split * work.shape.parts + part; }

    __device__ __forceinline__ void stage(u32 group) {
        find_row(group);
        tile = placed(in_shared<elements>(0));
        start_copies(tile);
        fixed.load(whole_policy(),
                   joined(row_at, part_of<typename groups::constants>::in(work.origin)));
        if (round.pass > 0)
            known = round.results_of<Op>(row);
        await_copies();
        __syncwarp();
        if (group < work.shape.prefetching && lane_id() == 0)
            prefetch(part_of<elements>::in(at));
    }

    __device__ __forceinline__ shifted_policy<along> shifted_by(int head) const {
        return {{}, at, head};
    }

    // Whatever the strides and addresses in global memory.
    template <int Width = width>
    __device__ __forceinline__ auto any_policy([[maybe_unused]] int e) const {
        if constexpr (Width == 1)
            return whole_policy();
        else
            return row_policy<along>{work.step, (1U << width) - 1,
                                     e >= width && e + 2 * width <= count};
    }

    template <class Policy>
    __device__ __forceinline__ along global_at(const Policy &, int e) const {
        return work.step.move(at, e);
    }
    __device__ __forceinline__ along global_at(const contiguous_policy &, int e) const {
        return moved(at, u32(e));
    }

    // `Width` elements from the stretch's `e`-th.
    template <int Width, class Shared, class Global>
    __device__ __forceinline__ auto load(int e, const Shared &in_tile,
                                         const Global &in_global) const {
        row_values<Op, Width, 1> values;
        values.template load<elements>(in_tile, moved(tile, e));
        values.template load<columns>(in_global, global_at(in_global, e));
        return values;
    }

    // What is fixed comes last: carried round a loop with the packs, it would not seem so to nvcc.
    template <int Pass, int Width>
    __device__ __forceinline__ auto run(row_values<Op, Width, 1> &values, int e) const {
        values.adopt(fixed);
        return values.template run_along<Pass>(
            {begin + e, work.shape.n, work.shape.first_row + row}, known);
    }

    template <int Pass, int Width>
    __device__ __forceinline__ auto try_to_run(row_values<Op, Width, 1> &values, int e,
                                               bool &has_missed) const {
        values.adopt(fixed);
        const auto total = values.template run_along<Pass, true>(
            {begin + e, work.shape.n, work.shape.first_row + row, 0, &has_missed}, known);
        has_missed |= values.template met_nan<Pass>(total);
        return total;
    }

  private:
    __device__ __forceinline__ int find_length() const {
        const opgen_row_work &shape = work.shape;
        const int piece =
            split + 1 < shape.thread_groups.splits ? int(shape.piece) : shape.last_piece;
        return ::max(0, ::min(piece - part * shape.stretch, shape.stretch));
    }

    template <class Group> __device__ __forceinline__ Group in_shared(int bytes_before) const {
        char *start = shared_memory() + work.shape.tile_start + bytes_before * work.shape.capacity;
        return moved(laid_out(types<Group>(), start, work.shape.capacity),
                     group_index * work.shape.pitch);
    }

    template <class... Member>
    __device__ __forceinline__ elements placed(const group<Member...> &buffer) const {
        return {Member{traits<Member>::is_read
                           ? piece_copy::place_in(opgen::member<Member>(buffer).data,
                                                  opgen::member<Member>(at).data)
                           : nullptr}...};
    }

    // A thread group that has no row stands by at its group's first.
    __device__ __forceinline__ void find_row(u32 group) {
        const opgen_row_work &shape = work.shape;
        const bool exists =
            group + 1 < u32(shape.thread_groups.item_sets) || item < shape.last_items;
        row = i64(u64(group) * u32(shape.thread_groups.items) + u32(exists ? item : 0));
        count = exists ? length : 0;
        row_at = work.locate(row);
        at = joined(part_of<elements>::in(row_at), part_of<columns>::in(work.origin));
        at = settled(work.step.move(at, begin));
    }

    template <class Member> static __device__ __forceinline__ bool is_among(u32 arrays) {
        return traits<Member>::is_read && arrays >> traits<Member>::column & 1;
    }

    template <class... Member>
    __device__ __forceinline__ void start_copies(const group<Member...> &to) const {
        const piece_copy copy = {rank, group_size()};
        ((traits<Member>::is_read && count > 0
              ? copy.start(opgen::member<Member>(to).data, opgen::member<Member>(at).data, count,
                           is_among<Member>(work.shape.contiguous), work.step.template of<Member>())
              : void()),
         ...);
    }

    // What a later warp will want arrives while this one computes.
    template <class... Member>
    __device__ __forceinline__ void prefetch(const group<Member...> &own) const {
        ((is_among<Member>(work.shape.contiguous)
              ? prefetch_bytes(
                    opgen::member<Member>(own).data +
                        work.shape.ahead * work.kept.axis[0].stride.template of<Member>(),
                    (count * warp_size >> work.shape.log_group_size) * traits<Member>::size)
              : void()),
         ...);
    }
};

} // namespace opgen::gpu
