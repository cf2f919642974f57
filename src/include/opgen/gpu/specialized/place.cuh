// Where a thread's elements lie, and which of them are within the arrays.
#pragma once

#include "tile.cuh"

#include <opgen/kernel/axes.hpp>

namespace opgen::gpu {

// The parameter of every specialised kernel.
template <class Op, class Tile> struct tile_parameter {
    opgen_tile_grid grid;
    short_divisor clusters[Tile::rank]; // along each axis
    i64 strides[Tile::columns][Tile::rank];
    joined_t<typename Op::opgen_passed, group<position, count, requirements>> arguments;

    __device__ __forceinline__ i64 row_length() const {
        constexpr i64 known = tile_axis<Tile, OPGEN_TILE_RANK - 1>::row_length;
        return known ? known : member<count>(arguments).n;
    }
};

// Along one axis. A thread that lies beyond the end works on the axis's first run instead, so that
// a body never sees a made-up value, and discards its results.
template <class Tile, int A> struct tile_coordinate : tile_axis<Tile, A> {
    using axis = tile_axis<Tile, A>;

    i64 first;
    int left; // elements from there on, as far as it matters

    __device__ __forceinline__ void go_to(u32 tile, i64 extent, bool is_mirrored) {
        constexpr int span = axis::count * axis::threads;
        const int forward = axis::block_in_cluster() * span + axis::thread() * axis::width;
        const int within = is_mirrored ? axis::cluster * span - axis::width - forward : forward;
        const i64 start = i64(tile) * (axis::cluster * span);
        left = int(smaller(extent - start, axis::cluster * span)) - within;
        first = has(0) ? start + within : 0;
    }

    __device__ __forceinline__ bool has(int index) const {
        return index / axis::width < axis::sure_steps ||
               axis::distance_of(index - index % axis::grain) < left;
    }

    // The first run is always worked on. What a compiler finds there then serves the others.
    __device__ __forceinline__ bool visits(int index) const {
        return index < axis::grain || has(index);
    }
};

template <class Tile, bool IsMirrored = false> struct tile_place {
    template <int A> using axis = tile_axis<Tile, A>;

    tile_coordinate<Tile, 0> x;
    tile_coordinate<Tile, 1> y;
    tile_coordinate<Tile, 2> z;
    u32 cluster[Tile::rank]; // its number along each axis

    template <class Parameter>
    __device__ __forceinline__ void start(const Parameter &given, u32 number) {
        constexpr bool is_single[] = {axis<0>::has_one_tile, axis<1>::has_one_tile,
                                      axis<2>::has_one_tile};
        constexpr int last = Tile::rank > OPGEN_TILE_RANK ? Tile::rank - 1
                             : !is_single[2]              ? 2
                                                          : !is_single[1];
        OPGEN_UNROLL
        for (int a = 0; a < Tile::rank; a++)
            cluster[a] = a < OPGEN_TILE_RANK && is_single[a % OPGEN_TILE_RANK] ? 0
                         : a == last                                           ? number
                                     : given.clusters[a].take_from(number);
        go_to(given.grid, cluster[largest_of({Tile::loop_axis})]);
    }

    // To that turn of the loop, if there is one.
    __device__ __forceinline__ void go_to(const opgen_tile_grid &grid, u32 turn) {
        const u32 tile = Tile::runs_back ? grid.tiles - 1 - turn : turn;
        const auto go = [&](auto &along, int a) {
            along.go_to(a == Tile::loop_axis ? tile : cluster[a], grid.extent[a],
                        IsMirrored && Tile::folded >> a & 1);
        };
        go(x, 0), go(y, 1), go(z, 2);
    }

    // Each of these four asks about those axes only.

    template <int Axes = all_axes> __device__ __forceinline__ bool has(int element) const {
        return (!(Axes & 1) || x.has(x.index_of(element))) &&
               (!(Axes & 2) || y.has(y.index_of(element))) &&
               (!(Axes & 4) || z.has(z.index_of(element)));
    }
    template <int Axes = all_axes> __device__ __forceinline__ bool visits(int element) const {
        return (!(Axes & 1) || x.visits(x.index_of(element))) &&
               (!(Axes & 2) || y.visits(y.index_of(element))) &&
               (!(Axes & 4) || z.visits(z.index_of(element)));
    }
    // Whether the thread holds the arrays' first element.
    template <int Axes> __device__ __forceinline__ bool is_at_origin() const {
        return has<Axes>(0) && (!(Axes & 1) || x.first == 0) && (!(Axes & 2) || y.first == 0) &&
               (!(Axes & 4) || z.first == 0);
    }
    // Whether it is the first in its block, or in its cluster.
    template <int Axes, bool InCluster> static __device__ __forceinline__ bool leads() {
        const auto leads_along = [](auto along, int a) {
            return !(Axes >> a & 1) ||
                   (along.thread() == 0 && (!InCluster || along.block_in_cluster() == 0));
        };
        return leads_along(axis<0>(), 0) && leads_along(axis<1>(), 1) && leads_along(axis<2>(), 2);
    }

    // An array's offset at the thread's first element.
    template <class Array> __device__ __forceinline__ i64 origin_in(const i64 *strides) const {
        i64 offset = origin_along<Array, 0>(x, strides) + origin_along<Array, 1>(y, strides) +
                     origin_along<Array, 2>(z, strides);
        OPGEN_UNROLL
        for (int a = OPGEN_TILE_RANK; a < Tile::rank; a++)
            offset += cluster[a] * strides[a];
        return offset;
    }

    // And from there to another.
    template <class Array>
    static __device__ __forceinline__ i64 distance_in(const i64 *strides, int element) {
        return x_axis::distance_of(x_axis::index_of(element)) * stride<Array, 0>(strides) +
               y_axis::distance_of(y_axis::index_of(element)) * stride<Array, 1>(strides) +
               z_axis::distance_of(z_axis::index_of(element)) * stride<Array, 2>(strides);
    }

  private:
    using x_axis = axis<0>;
    using y_axis = axis<1>;
    using z_axis = axis<2>;

    template <class Array, int A> static __device__ __forceinline__ i64 stride(const i64 *strides) {
        return !(Array::moves >> A & 1) ? 0
               : Array::contiguous == A ? largest_of({Array::interleaved, 1})
                                        : strides[A];
    }

    // Along an axis that it folds, a partial output moves from block to block.
    template <class Array, int A>
    __device__ __forceinline__ i64 origin_along(const tile_coordinate<Tile, A> &along,
                                                const i64 *strides) const {
        if constexpr (Array::use != OPGEN_USE_PARTIAL || Array::moves >> A & 1)
            return along.first * stride<Array, A>(strides);
        else if constexpr (Array::folds_in_cluster)
            return cluster[A] * strides[A];
        else
            return (cluster[A] * along.cluster + along.block_in_cluster()) * strides[A];
    }
};

} // namespace opgen::gpu
