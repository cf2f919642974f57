// The constants of an opgen_tile, and what follows from them. A thread's elements are numbered with
// axis 0 fastest. Every loop over them is unrolled, so those numbers are constants too.
#pragma once

#include <opgen/gpu/machine.cuh>
#include <opgen/gpu/tile.h>

namespace opgen::gpu {

template <class Fixed> struct tile : Fixed {
    using Fixed::constants;

    static constexpr int rank = constants.rank, columns = constants.columns;
    static constexpr int loop_axis = constants.loop_axis, pass = constants.pass;
    static constexpr int prefetch = constants.prefetch, spread = constants.spread;
    static constexpr bool runs_back = constants.runs_back;
    static constexpr bool recomputes = constants.recomputes;

    // Each of these three has a bit for each axis.
    static constexpr int folded = constants.axes[0].is_folded | constants.axes[1].is_folded << 1 |
                                  constants.axes[2].is_folded << 2;
    static constexpr int clustered = (constants.axes[0].cluster > 1) |
                                     (constants.axes[1].cluster > 1) << 1 |
                                     (constants.axes[2].cluster > 1) << 2;
    static constexpr int looped = loop_axis == OPGEN_NO_AXIS ? 0 : 1 << loop_axis;

    // The axes along which anything moves.
    static __host__ __device__ constexpr int spanned() {
        int axes = 0;
        for (int column = 0; column < columns; column++)
            axes |= constants.arrays[column].moves;
        return axes;
    }
};

template <int Step, class Visit, int... At>
__device__ __forceinline__ void visit_all(std::integer_sequence<int, At...>,
                                          [[maybe_unused]] const Visit &visit) {
    (visit(At * Step), ...);
}

// A loop that is always unrolled, however long its body.
template <int End, int Step = 1, class Visit>
__device__ __forceinline__ void static_for(const Visit &visit) {
    visit_all<Step>(std::make_integer_sequence<int, (End + Step - 1) / Step>(), visit);
}

template <class X, int Count>
__device__ __forceinline__ void fill(X (&all)[Count], const X &value) {
    static_for<Count>([&](int at) { all[at] = value; });
}

constexpr int all_axes = (1 << OPGEN_TILE_RANK) - 1;

// Each `spacing` is that between neighbours along this axis, in a count over all three.
template <class Tile, int A> struct tile_axis {
    using inner = tile_axis<Tile, A - 1>;
    static constexpr opgen_axis_tile own = Tile::constants.axes[A];

    static constexpr int width = own.width, threads = own.threads, cluster = own.cluster;
    static constexpr int grain = own.grain, sure_steps = own.sure_steps;
    static constexpr bool has_one_tile = own.has_one_tile;
    static constexpr int count = width * own.steps; // of a thread's elements
    static constexpr bool is_full = sure_steps == own.steps;
    // Of a row, over this axis and those within it; or zero, if that is not a constant.
    static constexpr i64 row_length =
        inner::row_length *
        (own.is_folded ? (has_one_tile && is_full) * count * threads * cluster : 1);
    static constexpr int spacing = inner::spacing * inner::count;
    static constexpr int thread_spacing = inner::thread_spacing * inner::threads;
    static constexpr int block_spacing = inner::block_spacing * inner::cluster;

    static OPGEN_INLINE constexpr int index_of(int element) { return element / spacing % count; }
    // From the thread's first element.
    static OPGEN_INLINE constexpr int distance_of(int index) {
        return index / width * (threads * width) + index % width;
    }
    static __device__ __forceinline__ int thread() {
        return int(threadIdx.x / thread_spacing % threads);
    }
    static __device__ __forceinline__ int block_in_cluster() {
        return int(blockIdx.x / block_spacing % cluster);
    }
};

template <class Tile> struct tile_axis<Tile, -1> {
    static constexpr int count = 1, threads = 1, cluster = 1, row_length = 1;
    static constexpr int spacing = 1, thread_spacing = 1, block_spacing = 1;
};

template <class Tile, class Last = tile_axis<Tile, OPGEN_TILE_RANK - 1>>
constexpr int threads_in = Last::thread_spacing *Last::threads;
template <class Tile, class Last = tile_axis<Tile, OPGEN_TILE_RANK - 1>>
constexpr int blocks_in_cluster = Last::block_spacing *Last::cluster;

// The distinct values that a thread has of something which moves along some axes only. They are
// indexed with `First` as the fastest axis.
template <class Tile, int Axes, int First = 0> struct tile_part {
    template <int A> using axis = tile_axis<Tile, A>;
    template <int A> static constexpr int count = Axes >> A & 1 ? axis<A>::count : 1;
    template <int A>
    static constexpr int spacing = A == First ? 1
                                              : count<First> *(A > 0 && First != 0 ? count<0> : 1) *
                                                    (A > 1 && First != 1 ? count<1> : 1);
    static constexpr int size = count<0> * count<1> * count<2>;

    static OPGEN_INLINE constexpr int index_of(int element) {
        return axis<0>::index_of(element) % count<0> * spacing<0> +
               axis<1>::index_of(element) % count<1> * spacing<1> +
               axis<2>::index_of(element) % count<2> * spacing<2>;
    }
    // The first that has this value.
    static OPGEN_INLINE constexpr int element_of(int index) {
        return index / spacing<0> % count<0> * axis<0>::spacing +
               index / spacing<1> % count<1> * axis<1>::spacing +
               index / spacing<2> % count<2> * axis<2>::spacing;
    }
    static OPGEN_INLINE constexpr bool is_first_with_its_value(int element) {
        return element_of(index_of(element)) == element;
    }
};

template <class Tile, int Column>
struct tile_array : tile_part<Tile, Tile::constants.arrays[Column].moves,
                              largest_of({Tile::constants.arrays[Column].contiguous})> {
    static constexpr opgen_tile_array own = Tile::constants.arrays[Column];
    static constexpr int column = Column, moves = own.moves, contiguous = own.contiguous;
    static constexpr int access = own.access, use = own.use, interleaved = own.interleaved;

    static constexpr bool changes_in_loop = moves & Tile::looped;
    static constexpr bool folds = use == OPGEN_USE_FOLDED || use == OPGEN_USE_PARTIAL;
    // It has a value for each of the tile's elements, and so shares none with the next tile.
    static constexpr bool is_whole = moves == Tile::spanned();
    // If not, each of a cluster's blocks has a part of its own.
    static constexpr bool folds_in_cluster = !(moves & Tile::clustered);
};

} // namespace opgen::gpu
