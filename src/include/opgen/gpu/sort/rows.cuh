// SORT of rows that fit a tile. Each is padded to a power of two, and a block takes a tile of them.
#pragma once

#include "network.cuh"

namespace opgen::gpu {

template <class Op> struct sort_rows : sort_kernel<Op, OPGEN_SORT_ROWS> {
    using base = sort_kernel<Op, OPGEN_SORT_ROWS>;
    using base::work;
    using ranked = typename base::ranked;
    using network = sorting_network<typename base::key, true>;
    static constexpr int min_blocks = tuning::sorting_blocks<sizeof(ranked)>;

    __device__ __forceinline__ void run() const {
        const network tile;
        const i64 first = i64(blockIdx.x) * work.piece;
        const int end = int(smaller(work.rows - first, work.piece)) << work.log_length;
        await_stream();
        release_stream();
        if (this->kept.rank == 1)
            load<true, network::held / 2>(tile, first, end);
        else
            load<false, 1>(tile, first, end);
        tile.sort(work.log_length, end);
        if (this->kept.rank == 1)
            store<true>(tile, first, end);
        else
            store<false>(tile, first, end);
    }

  private:
    __device__ __forceinline__ u32 position_of(int index) const {
        return index & ((1 << work.log_length) - 1);
    }

    // What lies beyond the data reads its last element, so that no load waits behind a branch.
    template <bool HasOneAxis, int Depth>
    __device__ __forceinline__ void load(const network &tile, i64 first, int end) const {
        OPGEN_NO_UNROLL
        for (int start = threadIdx.x; start < end; start += Depth * OPGEN_THREADS) {
            ranked own[Depth];
            OPGEN_UNROLL
            for (int k = 0; k < Depth; k++) {
                const int index = start + k * OPGEN_THREADS;
                const auto row = this->template row_at<HasOneAxis>(
                    first + (smaller(index, end - 1) >> work.log_length));
                own[k] = {position_of(index), row.key_at(smaller(position_of(index), work.n - 1))};
            }
            OPGEN_UNROLL
            for (int k = 0; k < Depth; k++)
                tile.set(start + k * OPGEN_THREADS,
                         {own[k].at, own[k].at < work.n ? own[k].key : ranked::last().key});
        }
    }

    template <bool HasOneAxis>
    __device__ __forceinline__ void store(const network &tile, i64 first, int end) const {
        [[maybe_unused]] constexpr int depth = HasOneAxis ? 4 : 1;
#pragma unroll depth
        for (int index = threadIdx.x; index < end; index += OPGEN_THREADS) {
            const auto row = this->template row_at<HasOneAxis>(first + (index >> work.log_length));
            if (position_of(index) < work.stored)
                row.store(tile[index], position_of(index));
            else if (row.is_backward && position_of(index) < work.n)
                row.drop(tile[index].at);
        }
    }
};

} // namespace opgen::gpu
