// What every specialised kernel has: a block's way from tile to tile, and its registers.
#pragma once

#include "registers.cuh"

#include <opgen/gpu/grid/entry.cuh>

namespace opgen::gpu {

template <class Body, class Tile, bool IsMirrored = false> struct tile_walker {
    using cursor = tile_cursor<typename Body::op, Tile, IsMirrored>;
    using values = tile_element<typename Body::arguments>;
    using loaded = tile_inputs<Tile, typename Body::arguments>;
    using whole = tile_part<Tile, all_axes>;
    using rows = tile_part<Tile, all_axes & ~Tile::folded>;
    using along = tile_part<Tile, Tile::folded>;
    static constexpr bool loops_along_rows = Tile::looped & Tile::folded;
    static constexpr bool loops_over_rows = Tile::looped & ~Tile::folded;

    exchange<Tile> threads;
    cursor at;
    loaded inputs;
    tile_outputs<Body, Tile> outputs;

    __device__ __forceinline__ void start(const tile_parameter<typename Body::op, Tile> &given) {
        at.given = &given;
        at.start(given, blockIdx.x / blocks_in_cluster<Tile>);
        const i64 addresses = at.locate(types<typename Body::arguments>());
        await_stream_after(addresses);
        release_stream();
        inputs.template load<false>(at);
        start_loads();
        if constexpr (Tile::prefetch == OPGEN_PREFETCH_TO_L2)
            prefetch_ahead();
        outputs.template clear<false>();
        threads.await_opening();
    }

    __device__ __forceinline__ void finish() { outputs.template flush<false>(at, threads); }

    __device__ __forceinline__ values fetch(int element) {
        return inputs.get(at, element, at.has(element));
    }

    // Without `Loops` it stays where it is. Each block has at least one turn.
    template <bool Loops, class Visit>
    __device__ __forceinline__ void for_each_tile(const Visit &visit) {
        if constexpr (Loops) {
            const opgen_tile_grid &grid = at.given->grid;
            const u32 stride = at.given->clusters[Tile::loop_axis].value;
            u32 turn = at.cluster[Tile::loop_axis];
            auto ahead = inputs;
            prefetch(ahead, turn);
            OPGEN_NO_UNROLL
            do {
                move(at, turn);
                take_inputs(ahead);
                if (turn + stride < grid.tiles)
                    prefetch(ahead, turn + stride);
                visit();
            } while ((turn += stride) < grid.tiles);
        } else {
            visit();
        }
    }

    static __device__ __forceinline__ void move(cursor &moved, u32 turn) {
        moved.go_to(moved.given->grid, turn);
        moved.locate(types<typename Body::arguments>());
    }

    // `write` gives the outputs their values for this tile.
    template <class Write> __device__ __forceinline__ void write_tile(const Write &write) {
        outputs.template clear<true>();
        write();
        outputs.template flush<true>(at, threads);
    }

  private:
    // ptxas would save registers by putting some loads off until others have arrived. It does not
    // before this instruction, which has no effect a second time.
    static __device__ __forceinline__ void start_loads() { release_stream(); }

    __device__ __forceinline__ void prefetch([[maybe_unused]] loaded &ahead,
                                             [[maybe_unused]] u32 turn) {
        if constexpr (Tile::prefetch == OPGEN_PREFETCH_TO_REGISTERS)
            ahead.template load<true>(at_turn(turn));
        else if constexpr (Tile::prefetch == OPGEN_PREFETCH_TO_SHARED)
            inputs.stage(at_turn(turn));
    }

    __device__ __forceinline__ void take_inputs([[maybe_unused]] const loaded &ahead) {
        if constexpr (Tile::prefetch == OPGEN_PREFETCH_TO_REGISTERS) {
            inputs.adopt(ahead);
        } else if constexpr (Tile::prefetch == OPGEN_PREFETCH_TO_SHARED) {
            inputs.unstage(at);
        } else {
            inputs.template load<true>(at);
            start_loads();
        }
    }

    __device__ __forceinline__ void prefetch_ahead() const {
        const u32 number = blockIdx.x / blocks_in_cluster<Tile> + at.given->grid.ahead;
        if (at.x.thread() != 0 || number >= gridDim.x / blocks_in_cluster<Tile>)
            return;
        cursor there = at;
        there.start(*at.given, number);
        there.locate(types<typename Body::arguments>());
        inputs.prefetch(there);
    }

    __device__ __forceinline__ cursor at_turn(u32 turn) const {
        cursor there = at;
        move(there, turn);
        return there;
    }
};

template <class Op, class Tile, class Walker> struct specialized_kernel : tile_parameter<Op, Tile> {
    static constexpr int max_threads = threads_in<Tile>, min_blocks = Tile::constants.min_blocks;

    __device__ __forceinline__ void run() const {
        Walker walker;
        walker.start(*this);
        walker.run();
        walker.finish();
    }
};

} // namespace opgen::gpu
