// MAP whose outputs are rows of whole, aligned packs, and whose inputs may also be broadcast,
// unaligned or transposed. Those are the commonest layouts after the contiguous one, and move too
// few bytes to hide the general kernel's decisions, so the scheduler makes them all.
#pragma once

#include <opgen/gpu/grid/entry.cuh>
#include <opgen/gpu/memory/transpose.cuh>

namespace opgen::gpu {

template <class Op> struct regular_map {
    using arguments = typename Op::opgen_arguments;
    static constexpr int width = traits<arguments>::width;
    using tuned = tuning::regular_map<width>;
    static constexpr int depth = tuned::depth, row_threads = tuned::row_threads, side = tuned::side;
    using tile = tile_shape<width, side, depth * OPGEN_THREADS * width / side>;

    arguments origin;
    rows<arguments, width> all;
    opgen_regular_shape shape;

    // Of the block's tile.
    struct corner {
        arguments at;
        i64 start[2];
    };

    __device__ __forceinline__ bool has_tiles() const { return shape.shared_bytes > 0; }

    __device__ __forceinline__ corner find_corner() const {
        i64 outer = blockIdx.x;
        const i64 a = divisor{shape.tiles[0]}.take_from(outer) * tile::template side<0>,
                  b = divisor{shape.tiles[1]}.take_from(outer) * tile::template side<1>;
        return {all.walked.locate(origin, outer, 2), {a, b}};
    }

    template <class Member> __device__ __forceinline__ auto *tile_of() const {
        char *start = shared_memory() + shape.tile_start[traits<Member>::column];
        return reinterpret_cast<bits_t<typename traits<Member>::stored> *>(start);
    }

    template <class Member> __device__ __forceinline__ bool reads(int way) const {
        if constexpr (traits<Member>::is_read && !traits<Member>::is_written)
            return shape.reading[traits<Member>::column] == way;
        else
            return way == OPGEN_READ_WHOLE;
    }
};

// A thread's packs. One that would lie beyond the end repeats an earlier one, and is not stored.
template <class Op> struct regular_packs {
    using work = regular_map<Op>;
    using arguments = typename work::arguments;
    using tile = typename work::tile;
    using corner = typename work::corner;
    static constexpr int width = work::width, depth = work::depth;

    struct spot {
        arguments at;
        bool exists;
    };

    const work &plan;
    spot spots[depth];
    fragment<arguments, width> packs[depth];

    __device__ __forceinline__ void start_in_rows() {
        OPGEN_UNROLL
        for (int d = 0; d < depth; d++) {
            const u32 index = (blockIdx.x * depth + d) * work::row_threads + threadIdx.x,
                      last = u32(plan.all.packs) - 1;
            spots[d] = {plan.all.find_aligned(plan.origin, smaller(index, last)), index <= last};
        }
        await_stream();
    }

    __device__ __forceinline__ void start_in_tile() {
        const corner from = plan.find_corner();
        OPGEN_UNROLL
        for (int d = 0; d < depth; d++)
            spots[d] = find_in_tile<0>(from, d);
        await_stream();
        for_each_member(plan.origin, [&](auto own) { stage<decltype(own)>(from); });
    }

    // A thread stalls where it first uses a value, so the loads that need no work all come first.
    __device__ __forceinline__ void load() {
        for_each_member(plan.origin, [&](auto own) { load_single<decltype(own)>(); });
        for_each_member(plan.origin, [&](auto own) { load_whole<decltype(own)>(); });
        if (plan.has_tiles()) {
            await_copies();
            __syncthreads();
        }
        for_each_member(plan.origin, [&](auto own) { assemble<decltype(own)>(); });
    }

    __device__ __forceinline__ void map() {
        OPGEN_UNROLL
        for (int d = 0; d < depth; d++)
            if (spots[d].exists)
                packs[d].template map<Op>(policy(), spots[d].at);
    }

  private:
    __device__ __forceinline__ whole_row_policy<arguments> policy() const {
        return {{}, plan.all.stride()};
    }

    template <int Axis>
    __device__ __forceinline__ spot find_in_tile(const corner &from, int d) const {
        const auto &along = plan.all.walked.axis[Axis], &other = plan.all.walked.axis[1 - Axis];
        const int2 own = tile::template coordinates<Axis>(d);
        const bool exists = own.x < i64(along.extent.value) - from.start[Axis] &&
                            own.y < i64(other.extent.value) - from.start[1 - Axis];
        const arguments first =
            along.stride.move(other.stride.move(from.at, from.start[1 - Axis]), from.start[Axis]);
        return {along.stride.move(other.stride.move(first, u32(exists ? own.y : 0)),
                                  u32(exists ? own.x : 0)),
                exists};
    }

    template <class Member>
    __device__ __forceinline__ void stage([[maybe_unused]] const corner &from) const {
        if constexpr (traits<Member>::is_read) {
            if (!plan.template reads<Member>(OPGEN_READ_TRANSPOSED))
                return;
            using packed = pack<typename traits<Member>::stored, width>;
            OPGEN_UNROLL
            for (int d = 0; d < depth; d++)
                start_copy(reinterpret_cast<packed *>(plan.template tile_of<Member>() +
                                                      tile::template offset<1>(d)),
                           member<Member>(find_in_tile<1>(from, d).at).data);
        }
    }

    template <class Member> __device__ __forceinline__ slot<Member, width> &slot_of(int d) {
        return packs[d];
    }
    template <class Member> __device__ __forceinline__ auto *address(int d) const {
        return member<Member>(spots[d].at).data;
    }

    template <class Member> __device__ __forceinline__ void load_single() {
        if constexpr (traits<Member>::is_read) {
            OPGEN_UNROLL
            for (int d = 0; d < depth; d++)
                if (plan.template reads<Member>(OPGEN_READ_BROADCAST))
                    slot_of<Member>(d).loaded.words[0] = *address<Member>(d);
        }
    }

    template <class Member> __device__ __forceinline__ void load_whole() {
        if (!plan.template reads<Member>(OPGEN_READ_WHOLE))
            return;
        OPGEN_UNROLL
        for (int d = 0; d < depth; d++)
            slot_of<Member>(d).load(policy(), member<Member>(spots[d].at));
    }

    template <class Member> __device__ __forceinline__ void assemble() {
        if constexpr (traits<Member>::is_read) {
            using S = typename traits<Member>::stored;
            const auto each = [&](auto make) {
                OPGEN_UNROLL
                for (int d = 0; d < depth; d++)
                    slot_of<Member>(d).loaded = make(d);
            };
            const auto *staged = plan.template tile_of<Member>();
            if (plan.template reads<Member>(OPGEN_READ_BROADCAST))
                each([&](int d) {
                    return pack<S, width>::splat(slot_of<Member>(d).loaded.code(0));
                });
            else if (plan.template reads<Member>(OPGEN_READ_UNALIGNED))
                each([&](int d) { return gather<S, width>(address<Member>(d), 1, ~0U); });
            else if (plan.template reads<Member>(OPGEN_READ_TRANSPOSED))
                each([&](int d) {
                    return gather<S, width>(staged + tile::template offset<0>(d),
                                            tile::template side<1>, ~0U);
                });
        }
    }
};

template <class Op> struct map_regular : kernel_base<OPGEN_MAP_REGULAR> {
    static constexpr int threads = regular_map<Op>::row_threads; // or OPGEN_THREADS, with tiles
    static constexpr int width = regular_map<Op>::width, depth = regular_map<Op>::depth;
    static constexpr int tile = regular_map<Op>::side, stage_size = regular_map<Op>::tile::elements;

    regular_map<Op> work;

    __device__ __forceinline__ void run() const {
        regular_packs<Op> thread = {work, {}, {}};
        work.has_tiles() ? thread.start_in_tile() : thread.start_in_rows();
        thread.load();
        thread.map();
    }
};

} // namespace opgen::gpu
