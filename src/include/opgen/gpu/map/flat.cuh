// MAP whose outputs are contiguous, with rows of any length. Packs run on from row to row, and a
// broadcast input is picked out for each lane. Where it can, a thread takes packs that are whole
// periods of that input apart, and so picks it out only once.
#pragma once

#include <opgen/gpu/grid/entry.cuh>
#include <opgen/gpu/memory/policies.cuh>

namespace opgen::gpu {

// The offsets of so many elements, `Gap` apart, from one at a flat index.
template <int Gap = 1, int Count>
__device__ __forceinline__ void find_offsets(const opgen_flat_walk &walk, u32 index,
                                             int (&offsets)[Count]) {
    OPGEN_UNROLL
    for (int k = 0; k < Count; k++)
        offsets[k] = int((index + k * Gap) * walk.step);
    OPGEN_NO_UNROLL
    for (int at = 0; at < walk.jumps; at++) {
        const short_divisor period = {walk.jump[at].period};
        OPGEN_UNROLL
        for (int k = 0; k < Count; k++)
            offsets[k] = int(offsets[k] + period.quotient(index, k * Gap) * walk.jump[at].by);
    }
}

// So many lanes of one element, and then another. A word has several.
template <class S, int Width>
__device__ __forceinline__ pack<S, Width> splat_two(bits_t<S> first, int lanes, bits_t<S> second) {
    using packed = pack<S, Width>;
    packed both = packed::splat(first);
    OPGEN_UNROLL
    for (int at = 0; at < Width / packed::per_word; at++) {
        const int bits = ::max(lanes - at * packed::per_word, 0) * packed::element_bits;
        const u32 later = __funnelshift_lc(0, ~0U, bits);
        both.words[at] = (both.words[at] & ~later) | (packed::splat(second).words[0] & later);
    }
    return both;
}

template <class S, int Width>
__device__ __forceinline__ pack<S, Width> pick_out(const bits_t<S> *data,
                                                   const opgen_flat_walk &walk, u32 index) {
    int offsets[Width]; // of each lane, less its number, which a load adds for nothing
    if (Width >= OPGEN_WIDE_PACK && walk.has_long_rows) { // so it lies in two at most
        int ends[2];
        find_offsets<Width - 1>(walk, index, ends);
        const u32 column = short_divisor{walk.row}.take_from(index);
        const int in_first_row = int(smaller(walk.row.value - column, Width));
        if (walk.step == 0)
            return splat_two<S, Width>(data[ends[0]], in_first_row, data[ends[1]]);
        OPGEN_UNROLL
        for (int lane = 0; lane < Width; lane++)
            offsets[lane] = lane < in_first_row ? ends[0] : ends[1] - (Width - 1);
    } else {
        find_offsets(walk, index, offsets);
        OPGEN_UNROLL
        for (int lane = 0; lane < Width; lane++)
            offsets[lane] -= lane;
    }
    pack<S, Width> packed = {};
    OPGEN_UNROLL
    for (int lane = 0; lane < Width; lane++)
        packed.add(lane, (data + offsets[lane])[lane]);
    return packed;
}

template <class Op> struct flat_map {
    using arguments = typename Op::opgen_arguments;
    using steps = strides<arguments>;
    static constexpr int width = traits<arguments>::width, depth = OPGEN_FLAT_DEPTH;
    using packs = fragment<arguments, width>[depth];

    arguments origin;
    steps step;
    opgen_flat_walk walks[steps::rows];
    opgen_flat_shape shape;

    // A thread's packs in one round. One that would lie beyond the end repeats the first.
    __device__ __forceinline__ void run(packs &loaded, u32 first, bool is_first_round) const {
        const u32 gap = first + shape.spacing.value < shape.packs ? shape.spacing.value * width : 0;
        const u32 index = shape.head + first * width;
        const whole_row_policy<arguments> policy = {{}, step};
        for_each_member(origin, [&](auto at) { load_whole(loaded, policy, at, index, gap); });
        for_each_member(origin,
                        [&](auto at) { load_by_lanes(loaded, at, index, gap, is_first_round); });
        OPGEN_UNROLL
        for (int d = 0; d < depth; d++)
            if (d == 0 || gap)
                loaded[d].template map<Op>(policy, place_of(origin, index + d * gap));
    }

    // The head and the tail.
    __device__ __forceinline__ void run_ends() const {
        const u32 index =
            threadIdx.x < shape.head ? threadIdx.x : threadIdx.x + shape.packs * width;
        if (index < shape.size)
            map_at<Op>(element_of(origin, index));
    }

  private:
    template <class Member>
    static constexpr bool may_be_picked = traits<Member>::is_read && !traits<Member>::is_written;

    template <class Member> __device__ __forceinline__ const opgen_flat_walk &walk_of() const {
        return walks[steps::template row_of<Member>()];
    }

    template <class Member>
    __device__ __forceinline__ Member flat_place(Member at, u32 index) const {
        return moved(at, is_array<Member> ? i64(index) : index * step.template of<Member>());
    }

    template <class... Member>
    __device__ __forceinline__ arguments place_of([[maybe_unused]] const group<Member...> &at,
                                                  [[maybe_unused]] u32 index) const {
        return {flat_place(member<Member>(at), index)...};
    }

    template <class Member> __device__ __forceinline__ Member element(Member at, u32 index) const {
        if constexpr (may_be_picked<Member>) {
            int offset[1];
            find_offsets(walk_of<Member>(), index, offset);
            return moved(at, offset[0]);
        } else {
            return flat_place(at, index);
        }
    }

    template <class... Member>
    __device__ __forceinline__ arguments element_of([[maybe_unused]] const group<Member...> &at,
                                                    [[maybe_unused]] u32 index) const {
        return {element(member<Member>(at), index)...};
    }

    template <class Policy, class Member>
    __device__ __forceinline__ void load_whole(packs &loaded, const Policy &policy,
                                               const Member &at, u32 index, u32 gap) const {
        if constexpr (may_be_picked<Member>)
            if (!walk_of<Member>().is_flat)
                return;
        OPGEN_UNROLL
        for (int d = 0; d < depth; d++)
            loaded[d].slot<Member, width>::load(policy, flat_place(at, index + d * gap));
    }

    // A loop, since its body is long and would otherwise be compiled twice.
    template <class Member>
    __device__ __forceinline__ void
    load_by_lanes([[maybe_unused]] packs &loaded, [[maybe_unused]] const Member &at,
                  [[maybe_unused]] u32 index, [[maybe_unused]] u32 gap,
                  [[maybe_unused]] bool is_first_round) const {
        if constexpr (may_be_picked<Member>) {
            static_assert(depth == 2);
            const opgen_flat_walk &walk = walk_of<Member>();
            slot<Member, width> &first = loaded[0], &second = loaded[1];
            OPGEN_NO_UNROLL
            for (int d = walk.is_flat ? -1 : walk.is_steady ? is_first_round - 1 : 1; d >= 0; d--) {
                first.loaded = pick_out<typename traits<Member>::stored, width>(at.data, walk,
                                                                                index + d * gap);
                if (d == 1 || walk.is_steady)
                    second = first;
            }
        }
    }
};

template <class Op> struct map_flat : kernel_base<OPGEN_MAP_FLAT> {
    static constexpr int threads = OPGEN_FLAT_THREADS, width = flat_map<Op>::width;

    flat_map<Op> work;

    __device__ __forceinline__ void run() const {
        const opgen_flat_shape &shape = work.shape;
        const u32 round = shape.spacing.value * work.depth;
        u32 stretch = blockIdx.x * blockDim.x + threadIdx.x;
        u32 first = short_divisor{shape.spacing}.take_from(stretch);
        first += stretch * round * shape.rounds;
        await_stream();
        typename flat_map<Op>::packs loaded;
        OPGEN_NO_UNROLL
        for (int k = 0; k < shape.rounds && first < shape.packs; k++, first += round)
            work.run(loaded, first, k == 0);
        if (work.width > 1 && blockIdx.x == 0)
            work.run_ends();
    }
};

} // namespace opgen::gpu
