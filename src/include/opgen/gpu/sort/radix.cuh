// SORT of long rows, a byte at a time from the lowest, as in Onesweep (Adinets and Merrill, 2022).
// One launch counts every digit. Each later one moves the ranks by one digit, and its tiles learn
// their places by look-back. A segment's number is the highest digits of its elements' keys.
#pragma once

#include "ranks.cuh"

#include <opgen/gpu/grid/tree.cuh>

namespace opgen::gpu {

static_assert(+OPGEN_RADIX == +OPGEN_THREADS, "each thread keeps one digit's counts");

template <class Op, opgen_kernel_id Id> struct radix_kernel : sort_kernel<Op, Id> {
    using row_t = sort_row<Op>;
    using ranked = typename row_t::ranked;
    using ranks = rank_array<typename row_t::key>;
    static constexpr int key_bytes = row_t::keys::bytes;

    static __device__ __forceinline__ u32 digit_of(const row_t &row, const ranked &own, int pass) {
        if (is_ragged<Op> && pass >= key_bytes)
            return own.at == ~0U ? OPGEN_RADIX - 1
                                 : u8(row.stretch_of(own.at) >> 8 * (pass - key_bytes));
        return u8(own.key >> 8 * pass);
    }

    __device__ __forceinline__ u32 *counts_of(u32 row, int pass) const {
        return this->work.counts + (i64(row) * this->work.passes + pass) * OPGEN_RADIX;
    }
};

// With no passes it clears the counts, and the word after them, which numbers the tiles.
template <class Op> struct sort_counts : radix_kernel<Op, OPGEN_SORT_COUNTS> {
    using base = radix_kernel<Op, OPGEN_SORT_COUNTS>;
    using base::work;
    static constexpr int depth = 16;

    __device__ __forceinline__ void run() const {
        await_stream();
        release_stream();
        if (work.passes == 0) {
            work.counts[i64(blockIdx.x) * OPGEN_THREADS + threadIdx.x] = 0;
            return;
        }
        clear_status();
        u32 *bins = reinterpret_cast<u32 *>(shared_memory());
        for (int pass = 0; pass < work.passes; pass++)
            bins[pass * OPGEN_RADIX + threadIdx.x] = 0;
        __syncthreads();
        const u32 number = blockIdx.x / work.pieces;
        const auto row = this->row_at(number);
        check_offsets(row);
        for (u64 start = u64(blockIdx.x % work.pieces) * depth * OPGEN_THREADS; start < work.n;
             start += u64(work.pieces) * depth * OPGEN_THREADS)
            count_tile(row, number, start + threadIdx.x, bins);
        __syncthreads();
        for (int pass = 0; pass < work.passes; pass++)
            atomicAdd(this->counts_of(number, pass) + threadIdx.x,
                      bins[pass * OPGEN_RADIX + threadIdx.x]);
    }

  private:
    __device__ __forceinline__ void clear_status() const {
        for (i64 tile = blockIdx.x; tile < work.rows * work.tiles; tile += gridDim.x)
            work.status[tile * OPGEN_RADIX + threadIdx.x] = 0;
    }

    __device__ __forceinline__ void check_offsets([[maybe_unused]] const sort_row<Op> &row) const {
        if constexpr (is_ragged<Op>)
            for (i64 cut = i64(blockIdx.x) * OPGEN_THREADS + threadIdx.x + 1;
                 cut < row.cuts().count(); cut += i64(gridDim.x) * OPGEN_THREADS)
                member<requirements>(row.at)(row.cuts()[cut - 1] <= row.cuts()[cut],
                                             offsets_are_sorted);
    }

    // A key that is worked out is saved, since another kernel might round it otherwise.
    __device__ __forceinline__ void count_tile(const sort_row<Op> &row, u32 number, u64 start,
                                               u32 *bins) const {
        typename base::ranked own[depth];
        OPGEN_UNROLL
        for (int k = 0; k < depth; k++) {
            const u32 at = u32(smaller(start + k * OPGEN_THREADS, work.n - 1));
            own[k] = {at, row.around(at).key_at(at)};
        }
        OPGEN_UNROLL
        for (int k = 0; k < depth; k++) {
            if (start + k * OPGEN_THREADS >= work.n)
                return;
            if constexpr (!sort_row<Op>::has_plain_key)
                typename base::ranks(work.to, work.capacity)
                    .set(i64(number) * work.n + own[k].at, own[k]);
            for (int pass = 0; pass < (is_ragged<Op> ? work.passes : base::key_bytes); pass++)
                atomicAdd(bins + pass * OPGEN_RADIX + base::digit_of(row, own[k], pass), 1);
        }
    }
};

// One digit's word for one tile: a count, and a tag that says in which pass it was posted, and
// whether it takes in all the earlier tiles.
struct digit_status {
    u64 *own;
    u32 partial; // the tag of a count that does not

    __device__ __forceinline__ void post(u32 count, bool is_total) const {
        asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(own),
                     "l"(u64(partial + is_total) << 32 | count));
    }

    // Among so many earlier tiles, the first of which posts a total at once.
    __device__ __forceinline__ u32 sum_before(u32 tiles) const {
        constexpr int window = tuning::digit_window;
        u32 sum = 0;
        for (u32 back = 1; back <= tiles;) {
            u64 seen[window];
            OPGEN_UNROLL
            for (int k = 0; k < window; k++)
                asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];"
                             : "=l"(seen[k])
                             : "l"(own - i64(smaller(back + k, tiles)) * OPGEN_RADIX));
            OPGEN_UNROLL
            for (int k = 0; k < window && seen[k] >> 32 >= partial; k++, back++) {
                sum += u32(seen[k]);
                if (seen[k] >> 32 > partial)
                    return sum;
            }
        }
        return sum;
    }
};

template <class Op> struct sort_digits : radix_kernel<Op, OPGEN_SORT_DIGITS> {
    using base = radix_kernel<Op, OPGEN_SORT_DIGITS>;
    using base::work, base::digit_of;
    using ranked = typename base::ranked;
    using ranks = typename base::ranks;
    static constexpr int depth = tuning::digit_depth<sizeof(ranked)>, tile = depth * OPGEN_THREADS;
    static constexpr int min_blocks = tuning::digit_blocks<sizeof(ranked)>;

    __device__ __forceinline__ void run() const {
        __shared__ u32 starts[warps][OPGEN_RADIX], gaps[OPGEN_RADIX];
        OPGEN_UNROLL
        for (int warp = 0; warp < warps; warp++)
            starts[warp][threadIdx.x] = 0;
        await_stream();
        const u32 ticket = take_ticket(this->counts_of(work.rows, 0));
        const u32 number = ticket / work.tiles, earlier = ticket % work.tiles;
        const auto row = this->row_at(number);
        const int length = int(smaller(work.n - earlier * tile, tile));
        const ranks staged(shared_memory(), tile);

        ranked own[depth];
        u32 places[depth];
        load(own, row, number, earlier * tile, length);
        OPGEN_UNROLL
        for (int k = 0; k < depth; k++)
            places[k] = count_in_warp(starts[warp_id()], digit_of(row, own[k], work.pass));
        __syncthreads();

        const digit_status status = {work.status + i64(ticket) * OPGEN_RADIX + threadIdx.x,
                                     2 * u32(work.pass) + 1};
        const u32 count = count_in_tile(starts);
        status.post(count, earlier == 0);
        const u64 before =
            sum_before(u64(this->counts_of(number, work.pass)[threadIdx.x]) << 32 | count);
        OPGEN_UNROLL
        for (int warp = 0; warp < warps; warp++)
            starts[warp][threadIdx.x] += u32(before);
        __syncthreads();
        OPGEN_UNROLL
        for (int k = 0; k < depth; k++)
            staged.set(starts[warp_id()][digit_of(row, own[k], work.pass)] + places[k], own[k]);

        const u32 passed = status.sum_before(earlier);
        status.post(passed + count, true);
        gaps[threadIdx.x] = u32(before >> 32) + passed - u32(before);
        __syncthreads();
        store(staged, gaps, row, number, length);
    }

  private:
    // Each warp has a stretch of its own, so that ranks keep their order. Padding comes last.
    __device__ __forceinline__ void load(ranked (&own)[depth], const sort_row<Op> &row, u32 number,
                                         u32 first, int length) const {
        const int start = warp_id() * warp_size * depth + lane_id();
        const auto position = [&](int k) {
            return first + smaller(start + k * warp_size, length - 1);
        };
        if (sort_row<Op>::has_plain_key && !work.from) {
            OPGEN_UNROLL
            for (int k = 0; k < depth; k++)
                own[k] = {position(k), row.key_at(position(k))};
        } else {
            OPGEN_UNROLL
            for (int k = 0; k < depth; k++)
                own[k] = ranks(work.from, work.capacity)[i64(number) * work.n + position(k)];
        }
        if (length < tile) {
            OPGEN_UNROLL
            for (int k = 0; k < depth; k++)
                own[k] = either(start + k * warp_size < length, own[k], ranked::last());
        }
    }

    // Those whose bit is as this one's. In C++ it would take two instructions more.
    static __device__ __forceinline__ u32 lanes_alike(u32 bit) {
        u32 lanes;
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1;"
                     "  @!p not.b32 %0, %0; }"
                     : "=r"(lanes)
                     : "r"(bit));
        return lanes;
    }

    // Returns how many of the warp's earlier ranks have the digit.
    static __device__ __forceinline__ u32 count_in_warp(u32 *counts, u32 digit) {
        u32 peers = ~0U;
        OPGEN_UNROLL
        for (int bit = 0; bit < 8; bit++)
            peers &= lanes_alike(digit & 1 << bit);
        const int leader = 31 - __clz(peers), below = __popc(peers & first_bits(lane_id()));
        const u32 earlier = lane_id() == leader ? atomicAdd(counts + digit, below + 1) : 0;
        return __shfl_sync(~0U, earlier, leader) + below;
    }

    // Of this thread's digit. Each warp's count becomes that of the earlier warps.
    static __device__ __forceinline__ u32 count_in_tile(u32 (&counts)[warps][OPGEN_RADIX]) {
        u32 sum = 0;
        OPGEN_UNROLL
        for (int warp = 0; warp < warps; warp++) {
            const u32 own = counts[warp][threadIdx.x];
            counts[warp][threadIdx.x] = sum;
            sum += own;
        }
        return sum;
    }

    // No place lies beyond the row, unless another stream has changed the keys meanwhile.
    __device__ __forceinline__ void store(const ranks &staged, const u32 *gaps,
                                          const sort_row<Op> &row, u32 number, int length) const {
        const auto for_each = [&](const auto &visit) {
#pragma unroll 4
            for (int index = threadIdx.x; index < length; index += OPGEN_THREADS) {
                const ranked own = staged[index];
                visit(own, smaller(gaps[digit_of(row, own, work.pass)] + index, work.n - 1));
            }
        };
        if (work.to)
            for_each([&](const ranked &own, u32 to) {
                ranks(work.to, work.capacity).set(i64(number) * work.n + to, own);
            });
        else
            for_each([&](const ranked &own, u32 to) {
                if (to < work.stored)
                    row.around(own.at).store(own, to);
                else
                    row.drop(own.at);
            });
    }
};

} // namespace opgen::gpu
