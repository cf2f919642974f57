// A thread's share of each row in the persistent kernel: the same few packs, whichever the row.
// Only it reads their copies in shared memory, of which it has two, for this row and the next.
#pragma once

#include "stretch.cuh"

namespace opgen::gpu {

// The most packs in a share, or zero if there is no such kernel.
template <class Op, class Groups = row_groups<Op>>
constexpr int
    share_steps = tuning::persistent_row_steps(row_width<Op>,
                                               traits<typename Groups::elements>::bytes_read,
                                               traits<typename Groups::totals>::bytes_read);

// A contiguous pack, at any address.
struct contiguous_pack_policy {
    bool is_aligned;

    template <int Width, class Member>
    __device__ __forceinline__ auto load(const Member &at) const {
        return is_aligned ? whole_policy().load<Width>(at)
                          : edge_policy{{}, Width - 1}.load<Width>(at);
    }
    template <class Member, class S, int Width>
    __device__ __forceinline__ void store(const Member &at, const pack<S, Width> &packed) const {
        if (__builtin_expect(is_aligned, true))
            packed.store(at.data);
        else
            edge_policy{{}, Width - 1}.store(at, packed);
    }
};

template <class Op> struct share : row_groups<Op> {
    using groups = row_groups<Op>;
    using typename groups::columns, typename groups::elements;
    using of_row = fragment<typename groups::rows, 1>;
    static constexpr int width = row_width<Op>, most_steps = share_steps<Op>;

    const staged_rows<Op> &work;
    const int threads, item, rank; // of a row in this block; which row; which of its threads
    const int begin, length;       // of the block's piece
    const u32 first;
    const int steps;

    __device__ __forceinline__ share(const staged_rows<Op> &work, int split)
        : work(work), threads(work.shape.thread_groups.group_size * work.shape.parts),
          item(int(threadIdx.x / threads)), rank(int(threadIdx.x % threads)),
          begin(split * int(work.shape.piece)),
          length(smaller(int(work.shape.piece), int(work.shape.n) - begin)),
          first(kept_in_a_register(begin + rank * width)),
          steps((length / width - rank + threads - 1) / threads) {}

    // In the row, of a step's first element.
    __device__ __forceinline__ u32 position(int step) const {
        return first + step * work.shape.stretch;
    }

    __device__ __forceinline__ i64 row_in(u32 group) const {
        return i64(u64(group) * u32(work.shape.thread_groups.items) + u32(item));
    }

    __device__ __forceinline__ contiguous_pack_policy policy() const {
        return {work.shape.writes_whole_packs};
    }

    __device__ __forceinline__ int buffer_bytes() const {
        return work.shape.capacity * traits<elements>::bytes_read;
    }

    // Where this thread's first pack of the widest array would be. The second buffer follows.
    __device__ __forceinline__ char *first_buffer() const {
        return kept_in_a_register(shared_memory() + work.shape.tile_start +
                                  2 * buffer_bytes() * warp_id() + lane_id() * widest_pack);
    }

    static __device__ __forceinline__ elements copy_in(char *buffer) {
        return place_in<elements>(buffer - lane_id() * widest_pack, lane_id());
    }

    template <class... Member>
    static __device__ __forceinline__ group<Member...>
    at_step([[maybe_unused]] const group<Member...> &first, [[maybe_unused]] int step) {
        [[maybe_unused]] constexpr int bytes = pitch * traits<group<Member...>>::bytes_read;
        return {moved(opgen::member<Member>(first), step * (bytes / traits<Member>::size))...};
    }

    // The block's rows have one copy of the columns, after all the rooms.
    __device__ __forceinline__ columns stage_columns() const {
        char *start = shared_memory() + work.shape.tile_start +
                      2 * buffer_bytes() * (blockDim.x / warp_size) +
                      rank / warp_size * work.shape.capacity * traits<columns>::bytes_read;
        const columns copy = place_in<columns>(start, rank % warp_size);
        if (item == 0)
            copy_at_once(copy, work.origin);
        __syncthreads();
        return pinned(copy);
    }

    // Starts its copies, if there is such a row.
    __device__ __forceinline__ of_row start(i64 row, const elements &copy) const {
        of_row values = {};
        if (row < work.shape.rows) {
            const auto at = settled(work.locate(row));
            values.load(whole_policy(), at);
            if (__builtin_expect(policy().is_aligned, true))
                start_copies(copy, at);
            else
                copy_at_once(copy, at);
        }
        return values;
    }

  private:
    // For each step, a buffer has a warp's packs of one array after another.
    static constexpr int pitch = warp_size * width, widest_pack = width * traits<elements>::widest;

    template <class Group> static __device__ __forceinline__ Group place_in(char *start, int lane) {
        return moved(laid_out(types<Group>(), start, pitch), lane * width);
    }

    template <class Member> using pack_of = pack<typename traits<Member>::stored, width>;

    // With each array that is read: its pack in the copy, and where that is to come from.
    template <class... Member, class Group, class Visit>
    __device__ __forceinline__ void visit_step(const group<Member...> &copy,
                                               [[maybe_unused]] const Group &at, int step,
                                               [[maybe_unused]] Visit visit) const {
        [[maybe_unused]] const auto to = at_step(copy, step);
        ((traits<Member>::is_read
              ? visit(reinterpret_cast<pack_of<Member> *>(opgen::member<Member>(to).data),
                      moved(opgen::member<Member>(at), position(step)))
              : void()),
         ...);
    }

    template <class Group>
    __device__ __forceinline__ void start_copies(const elements &copy, const Group &at) const {
        OPGEN_UNROLL
        for (int step = 0; step < most_steps; step++)
            if (step < steps)
                visit_step(copy, at, step, [](auto *to, auto from) { start_copy(to, from.data); });
    }

    template <class Copy, class Group>
    __device__ __forceinline__ void copy_at_once(const Copy &copy, const Group &at) const {
        OPGEN_NO_UNROLL
        for (int step = 0; step < steps; step++)
            visit_step(copy, at, step,
                       [&](auto *to, auto from) { *to = policy().template load<width>(from); });
    }
};

} // namespace opgen::gpu
