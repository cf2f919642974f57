// The first few of a long row. A block guesses a bound from a sample of its piece, keeps what
// precedes that as it reads the piece once, and selects and sorts among those in shared memory.
// Where a row has several pieces, a later launch takes their candidates for its elements.
#pragma once

#include "bound.cuh"
#include "network.cuh"

#include <opgen/gpu/memory/transfers.cuh>

namespace opgen::gpu {

template <class Op> struct first_of_piece {
    using row_t = sort_row<Op>;
    using key = typename row_t::key;
    using ranked = typename row_t::ranked;
    using inputs = typename row_t::inputs;
    using network = sorting_network<key>;
    static constexpr int held = network::held, tile = OPGEN_SORTED_TILE;

    const opgen_sort_work &work;
    const row_t row;
    const u32 number, part; // of the row among the launch's, and of the piece within that
    const u32 begin = u32(u64(work.length) * part / work.pieces);
    const u32 end = u32(u64(work.length) * (part + 1) / work.pieces);
    const network kept = {};

    __device__ __forceinline__ void run() const {
        for (u64 at = u64(begin) + threadIdx.x; row.is_backward && !work.from && at < end;
             at += OPGEN_THREADS)
            row.drop(at);
        if (work.stored == 0)
            return;
        ranked own[held];
        const bool fits = end - begin <= tile;
        u32 count = fits ? take_all(own) : take_likely(own);
        const bool has_few = fits && work.stored <= tuning::most_bounded_by_warps;
        if (has_few)
            count = counted([&] { keep(own, bound_of_warps(own)); });
        if (!has_few || count > OPGEN_THREADS)
            count = select(own, count);
        if (count <= OPGEN_THREADS)
            return put_by_counting(count);
        const int log_length = 32 - __clz(count - 1);
        for (int index = count + threadIdx.x; index < 1 << log_length; index += OPGEN_THREADS)
            kept.set(index, ranked::last());
        kept.sort(log_length, 1 << log_length);
        for (int index = threadIdx.x; index < work.stored; index += OPGEN_THREADS)
            put(kept[index], index);
    }

  private:
    // ---- Reading ----

    __device__ __forceinline__ rank_array<key> candidates(void *memory) const {
        return {memory, work.capacity};
    }

    // So many, each from a position that is first held within the piece.
    template <int Count, class Position>
    __device__ __forceinline__ void load(ranked (&own)[Count], const Position &position) const {
        const auto within = [&](int k) { return u32(smaller(u64(position(k)), end - 1)); };
        if (work.from) {
            OPGEN_UNROLL
            for (int k = 0; k < Count; k++)
                own[k] = candidates(work.from)[i64(number) * work.length + within(k)];
        } else {
            OPGEN_UNROLL
            for (int k = 0; k < Count; k++)
                own[k] = {within(k), row.key_at(within(k))};
        }
    }

    // A block's tile of so many for each thread, with nothing from `stop` on.
    template <int Count>
    __device__ __forceinline__ void load_tile(ranked (&own)[Count], u64 start, u32 stop) const {
        const auto position = [&](int k) { return start + k * OPGEN_THREADS + threadIdx.x; };
        load(own, position);
        OPGEN_UNROLL
        for (int k = 0; k < Count; k++)
            own[k] = either(position(k) < stop, own[k], ranked::last());
    }

    template <class Visit>
    __device__ __forceinline__ void for_each_tile(u32 start, u32 stop, const Visit &visit) const {
        constexpr int depth = 8;
        OPGEN_NO_UNROLL
        for (u64 first = start; first < stop; first += depth * OPGEN_THREADS) {
            ranked own[depth];
            load_tile(own, first, stop);
            visit(own);
        }
    }

    // ---- Keeping what precedes a bound ----

    static __device__ __forceinline__ u32 &count_of_kept() {
        __shared__ u32 count;
        return count;
    }

    // Once the tile is full, it only counts.
    template <int Count>
    __device__ __forceinline__ void keep(const ranked (&own)[Count], const ranked &bound) const {
        u32 marks = 0;
        OPGEN_UNROLL
        for (int k = 0; k < Count; k++)
            marks |= u32(!bound.precedes(own[k])) << k;
        if (!marks)
            return;
        u32 index = atomicAdd(&count_of_kept(), __popc(marks));
        marks = index + __popc(marks) <= tile ? marks : 0;
        OPGEN_UNROLL
        for (int k = 0; k < Count; k++)
            if (marks >> k & 1)
                kept.set(index++, own[k]);
    }

    template <class Keep> __device__ __forceinline__ u32 counted(const Keep &keep_all) const {
        if (threadIdx.x == 0)
            count_of_kept() = 0;
        __syncthreads();
        keep_all();
        __syncthreads();
        return count_of_kept();
    }

    static constexpr int width = traits<inputs>::width;
    static constexpr int depth = tuning::filtered_packs<width, traits<inputs>::bytes_read>;

    // The first position from which whole packs can be read, or the piece's end.
    __device__ __forceinline__ u32 start_of_packs() const {
        const bool is_contiguous = !work.from && row.has_contiguous_inputs();
        for (u32 at = begin; is_contiguous && at - begin < width; at++)
            if (is_aligned<width>(moved(part_of<inputs>::in(row.at), at)))
                return at;
        return end;
    }

    // A piece of whole packs that fits a tile.
    __device__ __forceinline__ void load_packs(ranked (&own)[held]) const {
        const auto position = [&](int k) {
            return begin + (k * OPGEN_THREADS + threadIdx.x) * width;
        };
        fragment<inputs, width> loaded[divide_up(held, width)];
        OPGEN_UNROLL
        for (int k = 0; k < held / width; k++)
            loaded[k].load(whole_policy(),
                           moved(part_of<inputs>::in(row.at), smaller(position(k), end - width)));
        OPGEN_UNROLL
        for (int k = 0; k < held; k++)
            own[k] = {position(k / width) + k % width, row.key_in(loaded[k / width], k % width)};
        if (end - begin < tile) {
            OPGEN_UNROLL
            for (int k = 0; k < held; k++)
                own[k] = either(own[k].at - begin < end - begin, own[k], ranked::last());
        }
    }

    // Packs beyond the last repeat it, and are dropped.
    __device__ __forceinline__ void filter_packs(u32 start, u32 packs, const ranked &bound) const {
        constexpr int batch = depth * OPGEN_THREADS;
        const inputs first = moved(part_of<inputs>::in(row.at), start);
        OPGEN_NO_UNROLL
        for (u32 done = 0; done < packs; done += batch) {
            if (threadIdx.x == 0 && done + 2 * batch <= packs)
                prefetch_runs<batch * width>(moved(first, i64(done + batch) * width));
            fragment<inputs, width> loaded[depth];
            OPGEN_UNROLL
            for (int k = 0; k < depth; k++)
                loaded[k].load(
                    whole_policy(),
                    moved(first,
                          i64(smaller(done + k * OPGEN_THREADS + threadIdx.x, packs - 1)) * width));
            OPGEN_UNROLL
            for (int k = 0; k < depth; k++) {
                const u32 pack = done + k * OPGEN_THREADS + threadIdx.x;
                ranked own[width];
                key least = ~key(0);
                OPGEN_UNROLL
                for (int lane = 0; lane < width; lane++) {
                    own[lane] = {start + pack * width + lane, row.key_in(loaded[k], lane)};
                    least = smaller(least, own[lane].key);
                }
                if (pack < packs && !bound.precedes({own->at, least}))
                    keep(own, bound);
            }
        }
    }

    __device__ __forceinline__ u32 filter(const ranked &bound) const {
        const u32 start = start_of_packs(), packs = (end - start) / width;
        return counted([&] {
            filter_packs(start, packs, bound);
            OPGEN_NO_UNROLL
            for (int is_tail = 0; is_tail < 2; is_tail++)
                for_each_tile(is_tail ? start + packs * width : begin, is_tail ? end : start,
                              [&](const auto &own) { keep(own, bound); });
        });
    }

    // ---- Choosing a bound ----

    template <class ForEach>
    __device__ __forceinline__ ranked bound_for(u32 least, u32 most, const ForEach &each) const {
        return bound_finder<key>{least, most}.find(8 * row_t::keys::bytes, work.n, each);
    }

    template <int Count>
    static __device__ __forceinline__ auto each_of(const ranked (&own)[Count]) {
        return [&](const auto &visit) {
            OPGEN_UNROLL
            for (int k = 0; k < Count; k++)
                visit(own[k]);
        };
    }

    // Each thread takes a run from the middle of its share, so that a sorted row is sampled fairly.
    __device__ __forceinline__ ranked guess(ranked (&own)[held], u32 sampled) const {
        const u64 middle = u64(end - begin - held) * (2 * threadIdx.x + 1) / (2 * OPGEN_THREADS);
        load(own, [&](int k) { return begin + middle + k; });
        return bound_for(sampled, sampled + sampled / 16 + 2, each_of(own));
    }

    // Each warp finds its share of what is stored among its threads' first keys. That takes no
    // histogram, and in random data leaves about twice as many as are wanted.
    __device__ __forceinline__ ranked bound_of_warps(const ranked (&own)[held]) const {
        __shared__ key bounds[warps];
        key least = own->key, bound = 0;
        OPGEN_UNROLL
        for (int k = 1; k < held; k++)
            least = smaller(least, own[k].key);
        OPGEN_NO_UNROLL
        for (int found = 0; found * warps < work.stored;) {
            bound = least_over_warp(least);
            found += __popc(__ballot_sync(~0U, least == bound));
            least = least == bound ? ~key(0) : least;
        }
        if (lane_id() == 0)
            bounds[warp_id()] = bound;
        __syncthreads();
        return {~0U - 1, key(~least_over_warp(key(~bounds[lane_id() % warps])))};
    }

    __device__ __forceinline__ ranked exact_bound() const {
        return bound_for(work.stored, tile, [&](const auto &visit) {
            for_each_tile(begin, end, [&](const auto &own) { each_of(own)(visit); });
        });
    }

    // ---- The steps. Each `take` leaves ranks in `own`, among which are the first, and counts
    // them.

    __device__ __forceinline__ u32 take_all(ranked (&own)[held]) const {
        if (start_of_packs() == begin && (end - begin) % width == 0 && held % width == 0)
            load_packs(own);
        else
            load_tile(own, begin, end);
        return end - begin;
    }

    // A guess that has missed tells how to mend it. After a second, the whole piece decides.
    __device__ __forceinline__ u32 take_likely(ranked (&own)[held]) const {
        u32 count = 0, sampled = work.sampled;
        OPGEN_NO_UNROLL
        for (int tries = 0; tries < 3 && (count < work.stored || count > tile); tries++) {
            count = filter(tries < 2 ? guess(own, sampled) : exact_bound());
            const u32 wanted = smaller(2 * work.stored + 64, (work.stored + tile) / 2);
            sampled = clamp(u32(u64(sampled) * wanted / (count + 1)), 1, tile);
            __syncthreads();
        }
        OPGEN_UNROLL
        for (int k = 0; k < held; k++) {
            const u32 index = k * OPGEN_THREADS + threadIdx.x;
            own[k] = index < count ? kept[index] : ranked::last();
        }
        return count;
    }

    // Leaves few enough in the tile for a short sort, and counts those.
    __device__ __forceinline__ u32 select(const ranked (&own)[held], u32 count) const {
        __syncthreads();
        const ranked bound = count <= work.most_sorted
                                 ? ranked{~0U - 1, ~key(0)}
                                 : bound_for(work.stored, work.most_sorted, each_of(own));
        return counted([&] { keep(own, bound); });
    }

    // The candidates of all pieces lie by their ranks, which makes them nearly sorted.
    __device__ __forceinline__ void put(const ranked &own, u32 to) const {
        if (work.to)
            candidates(work.to).set((i64(number) * work.stored + to) * work.pieces + part, own);
        else if (own.at < work.n)
            row.store(own, to);
    }

    __device__ __forceinline__ void put_by_counting(u32 count) const {
        if (threadIdx.x >= count)
            return;
        const ranked own = kept[threadIdx.x];
        u32 before = 0;
#pragma unroll 8
        for (int index = 0; index < count; index++)
            before += kept[index].precedes(own);
        if (before < work.stored)
            put(own, before);
    }
};

template <class Op> struct sort_first : sort_kernel<Op, OPGEN_SORT_FIRST> {
    static constexpr int min_blocks = tuning::sorting_blocks<sizeof(typename sort_row<Op>::ranked)>;

    __device__ __forceinline__ void run() const {
        const opgen_sort_work &work = this->work;
        const u32 number = blockIdx.x / work.pieces;
        const first_of_piece<Op> piece = {work, this->row_at(number), number,
                                          blockIdx.x % work.pieces};
        await_stream();
        release_stream();
        piece.run();
    }
};

} // namespace opgen::gpu
