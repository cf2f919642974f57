// MAP whose outputs are rows of whole, aligned packs, and whose inputs may also be broadcast,
// unaligned or transposed. Those are the commonest layouts after the contiguous one, and move too
// few bytes to hide the general kernel's decisions, so here the host makes them all.
#pragma once

#include <opgen/gpu/grid/launch.cuh>
#include <opgen/gpu/memory/tiles.cuh>

namespace opgen::gpu {

enum class reading : u8 { whole, broadcast, unaligned, transposed, irregular };

OPGEN_OUT_OF_LINE inline reading way_to_read(const opgen_axes &planned, int column, int width,
                                             bool starts_aligned, bool is_staged) {
    const auto step = [&](int axis) { return planned.stride[axis][column]; };
    const auto aligned_from = [&](int axis) {
        return starts_aligned && opgen_steps_by_packs(&planned, 1U << column, width, axis);
    };
    if (is_staged)
        return step(1) == 1 && (step(0) | planned.extent[1]) % width == 0 && aligned_from(2)
                   ? reading::transposed
                   : reading::irregular;
    if (step(0) == 1)
        return aligned_from(1) ? reading::whole : reading::unaligned;
    return step(0) == 0 ? reading::broadcast : reading::irregular;
}

template <class Op> struct regular_map {
    using arguments = typename Op::opgen_arguments;
    static constexpr int width = traits<arguments>::width;
    using tuned = tuning::regular_map<width>;
    static constexpr int depth = tuned::depth, row_threads = tuned::row_threads, side = tuned::side;
    using tile = tile_shape<width, side, depth * OPGEN_THREADS * width / side>;

    arguments origin;
    rows<arguments, width> all;
    tiling<arguments, tile> tiles;
    reading ways[OPGEN_MAX_ARGS] = {};
    bool applies;

    regular_map(const opgen_plan &plan, const opgen_layout &layout)
        : origin(arguments::bind(plan)), all(layout.kept, true, false), tiles(plan, layout),
          applies(
              layout.kept.extent[0] % width == 0 && layout.kept.size > 1 &&
              all.packs <= INT32_MAX && fills_tiles(layout.kept) &&
              !(opgen_queue_device(plan.queue)->forced & (OPGEN_FORCE_BOXES | OPGEN_FORCE_ALONG))) {
        choose_ways(origin, layout.kept);
    }

    grid shape() const {
        return tiles.is_used() ? grid{tiles.blocks, OPGEN_THREADS, tiles.bytes}
                               : grid{divide_up(all.packs, depth * row_threads), row_threads};
    }

    template <class Member> __device__ __forceinline__ bool reads(reading way) const {
        if constexpr (traits<Member>::is_read && !traits<Member>::is_written)
            return ways[traits<Member>::column] == way;
        else
            return way == reading::whole;
    }

  private:
    bool fills_tiles(const opgen_axes &planned) const {
        return tiles.blocks * side * tile::template side<1> <= planned.size * 4 / 3;
    }

    template <class... Member>
    void choose_ways([[maybe_unused]] const group<Member...> &arrays,
                     [[maybe_unused]] const opgen_axes &planned) {
        (choose_way(member<Member>(arrays), planned), ...);
    }

    template <class Member>
    void choose_way([[maybe_unused]] const Member &own,
                    [[maybe_unused]] const opgen_axes &planned) {
        if constexpr (is_array<Member>) {
            constexpr int column = traits<Member>::column;
            const reading way = ways[column] =
                way_to_read(planned, column, width, misalignment<width>(own) == 0,
                            tiles.template has<Member>());
            applies &=
                traits<Member>::is_written ? way == reading::whole : way != reading::irregular;
        }
    }
};

// A thread's packs. One that would lie beyond the end repeats an earlier one, and is not stored.
template <class Op> struct regular_packs {
    using work = regular_map<Op>;
    using arguments = typename work::arguments;
    using tile = typename work::tile;
    using corner = typename tiling<arguments, tile>::corner;
    static constexpr int width = work::width, depth = work::depth;

    struct spot {
        arguments at;
        bool exists;
    };

    const work &plan;
    spot spots[depth];
    held<arguments, width> packs[depth];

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
        const corner from = plan.tiles.find_corner(plan.all.walked, plan.origin);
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
        if (plan.tiles.is_used()) {
            await_copies();
            __syncthreads();
        }
        for_each_member(plan.origin, [&](auto own) { assemble<decltype(own)>(); });
    }

    __device__ __forceinline__ void map() {
        OPGEN_UNROLL
        for (int d = 0; d < depth; d++)
            if (spots[d].exists)
                packs[d].template map<Op>(site(), spots[d].at);
    }

  private:
    __device__ __forceinline__ whole_row_site<arguments> site() const {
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
            if (!plan.template reads<Member>(reading::transposed))
                return;
            using packed = pack<typename traits<Member>::stored, width>;
            OPGEN_UNROLL
            for (int d = 0; d < depth; d++)
                start_copy(reinterpret_cast<packed *>(plan.tiles.template tile_of<Member>() +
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
                if (plan.template reads<Member>(reading::broadcast))
                    slot_of<Member>(d).loaded.words[0] = *address<Member>(d);
        }
    }

    template <class Member> __device__ __forceinline__ void load_whole() {
        if (!plan.template reads<Member>(reading::whole))
            return;
        OPGEN_UNROLL
        for (int d = 0; d < depth; d++)
            slot_of<Member>(d).load(site(), member<Member>(spots[d].at));
    }

    template <class Member> __device__ __forceinline__ void assemble() {
        if constexpr (traits<Member>::is_read) {
            using S = typename traits<Member>::stored;
            const auto each = [&](auto make) {
                OPGEN_UNROLL
                for (int d = 0; d < depth; d++)
                    slot_of<Member>(d).loaded = make(d);
            };
            const auto *staged = plan.tiles.template tile_of<Member>();
            if (plan.template reads<Member>(reading::broadcast))
                each([&](int d) {
                    return pack<S, width>::splat(slot_of<Member>(d).loaded.code(0));
                });
            else if (plan.template reads<Member>(reading::unaligned))
                each([&](int d) { return gather<S, width>(address<Member>(d), 1, ~0U); });
            else if (plan.template reads<Member>(reading::transposed))
                each([&](int d) {
                    return gather<S, width>(staged + tile::template offset<0>(d),
                                            tile::template side<1>, ~0U);
                });
        }
    }
};

template <class Op>
__global__ void __launch_bounds__(OPGEN_THREADS)
    map_regular(const __grid_constant__ regular_map<Op> work) {
    regular_packs<Op> own = {work, {}, {}};
    work.tiles.is_used() ? own.start_in_tile() : own.start_in_rows();
    own.load();
    own.map();
}

} // namespace opgen::gpu
