// ROW, where a long row is searched. Each pass leaves the state of every chunk in a table in each
// block, whose first warp folds that. The table also tells in which chunk a running weight reaches
// its target, so a position is found with no further pass.
#pragma once

#include "chunks.cuh"
#include "running_weight.cuh"

#include <opgen/gpu/memory/barriers.cuh>

namespace opgen {
struct row_top;
} // namespace opgen

namespace opgen::gpu {

// Every lane gets the total, of a stage that is not ordered.
template <class Stage, class State> __device__ __forceinline__ State fold_warp(State own, i64 n) {
    if constexpr (has_over_warp<State>) {
        return own.over_warp();
    } else {
        OPGEN_UNROLL
        for (int distance = 1; distance < warp_size; distance *= 2)
            own = Stage::combine(own, from_partner(own, distance), n);
        return Stage::commutes_exactly ? own : from_lane(own, 0);
    }
}

template <class Op, int Pass, int... K, class State>
__device__ __forceinline__ State
fold_warp(const pass_fold<Op, Pass, std::integer_sequence<int, K...>> &fold, const State &own) {
    constexpr int first = passes<Op>::template first<Pass>;
    return {{fold_warp<stage_t<Op, first + K, Pass>>(cell_at<first + K>(own), fold.n)}...};
}

template <class Op, class Work> class row_searcher {
    static constexpr int capacity = OPGEN_MOST_CHUNKS;
    static constexpr int entry_bytes = divide_up(passes<Op>::state_bytes, 16) * 16;
    template <int Pass> using state = pass_state<Op, Pass>;
    template <int Pass> struct alignas(16) entry : state<Pass> {}; // so that few messages send it
    template <int Pass> using stage = stage_t<Op, passes<Op>::template first<Pass>, Pass>;

    chunked_row<Op, Work> row;
    u32 turns = 0; // Two tables take turns, since another block may be a pass ahead.

  public:
    __device__ __forceinline__ explicit row_searcher(const Work &work) : row{{}, work} {}

    __device__ __forceinline__ void run() {
        if (is_clustered())
            open_cluster(arrivals());
        await_stream();
        release_stream();
        row.start();
        if (is_clustered())
            await_open_cluster();
        make_passes();
        write_outputs();
    }

  private:
    // ---- Shared memory ----

    static __device__ __forceinline__ row_results<Op> &known() {
        __shared__ u64 own[divide_up(sizeof(row_results<Op>), sizeof(u64))];
        return *reinterpret_cast<row_results<Op> *>(own);
    }
    static __device__ __forceinline__ barrier *arrivals() {
        __shared__ barrier both[2];
        return both;
    }
    template <int Pass> __device__ __forceinline__ entry<Pass> *table() const {
        return reinterpret_cast<entry<Pass> *>(shared_memory() +
                                               turns % 2 * capacity * entry_bytes);
    }

    __device__ __forceinline__ bool is_clustered() const {
        return OPGEN_ARCH >= 900 && row.work.shape.cluster > 1;
    }

    // ---- Passes ----

    template <int Pass = 0> __device__ __forceinline__ void make_passes() {
        if constexpr (Pass < passes<Op>::count) {
            if constexpr (passes<Op>::template repeats<Pass>) {
                OPGEN_NO_UNROLL
                while (!pass_fold<Op, Pass>::is_settled(known()))
                    make_pass<Pass>();
            } else {
                make_pass<Pass>();
            }
            make_passes<Pass + 1>();
        }
    }

    template <int Pass> __device__ __forceinline__ void make_pass() {
        const pass_fold<Op, Pass> fold = {row.n};
        fill_table<Pass>(fold);
        bool needs_total = true;
        if constexpr (locates<Op, Pass> && passes<Op>::template repeats<Pass>)
            needs_total = !stage<Pass>::seeks(fold.part_of(known()));
        __syncthreads();
        if (warp_id() == 0) {
            await_table<Pass>();
            if (needs_total)
                finish<Pass>(fold);
        }
        __syncthreads();
        if constexpr (locates<Op, Pass>)
            if (stage<Pass>::seeks(fold.part_of(known())))
                locate<Pass>(fold);
        turns++;
    }

    template <int Pass> static __device__ __forceinline__ row_results<Op> known_in_pass() {
        row_results<Op> own = known();
        if constexpr (locates<Op, Pass>)
            stage<Pass>::positions(pass_fold<Op, Pass>::part_of(own)).cut = ~0U;
        return own;
    }

    // A row_top that takes all is common, as a filter that is switched off. The first has code of
    // its own for that case, which compares nothing.
    template <int Pass, int Number = 0, class Use>
    static __device__ __forceinline__ void with_shortcut(row_results<Op> own, const Use &use) {
        if constexpr (Number == passes<Op>::template first<Pass>) {
            use(own);
        } else if constexpr (!std::is_same_v<typename passes<Op>::template at<Number>::way,
                                             row_top>) {
            with_shortcut<Pass, Number + 1>(own, use);
        } else if (bool &takes_all = cell_at<Number>(own).takes_all; takes_all) {
            takes_all = true, use(own);
        } else {
            takes_all = false, use(own);
        }
    }

    template <int Pass, class Fold> __device__ __forceinline__ void fill_table(const Fold &fold) {
        row.for_each_chunk([&](int chunk, u32 begin, u32 end) {
            state<Pass> acc = fold.identity();
            with_shortcut<Pass>(known_in_pass<Pass>(), [&](const row_results<Op> &own) {
                row.for_each_pack(begin, end, [&](auto &values, u32 i) {
                    acc = fold.combine(acc, row.template run<Pass>(values, i, own));
                });
            });
            if constexpr (locates<Op, Pass>)
                fold.part_of(acc) = stage<Pass>::for_weighing(fold.part_of(acc));
            publish(table<Pass>() + chunk, {fold_warp(fold, acc)});
        });
    }

    template <class State> __device__ __forceinline__ void publish(State *place, const State &own) {
        if (is_clustered() && lane_id() < row.work.shape.cluster)
            arrivals()[turns % 2].send(lane_id(), place, words<State>::of(own).word);
        else if (lane_id() == 0)
            *place = own;
    }

    template <int Pass> __device__ __forceinline__ void await_table() {
        if (!is_clustered())
            return;
        if (lane_id() == 0)
            arrivals()[turns % 2].arrive_expecting(row.work.shape.parts * sizeof(entry<Pass>));
        arrivals()[turns % 2].await(turns / 2);
    }

    template <int Pass, class Fold> __device__ __forceinline__ void finish(const Fold &fold) {
        state<Pass> acc = fold.identity();
        OPGEN_UNROLL
        for (int chunk = 0; chunk < capacity; chunk += warp_size)
            if (chunk + lane_id() < row.work.shape.parts)
                acc = fold.combine(acc, table<Pass>()[chunk + lane_id()]);
        acc = fold_warp(fold, acc);
        if (lane_id() == 0) {
            // Without this, the compiler lets every lane read what this one goes on to write.
            __syncwarp(1);
            fold.finish(acc, known());
        }
    }

    // ---- Locating: first a chunk, then one thread's run of that, and then an element ----

    template <int Pass, class Fold> __device__ __forceinline__ void locate(const Fold &fold) {
        const auto tally_in = [](const state<Pass> &own) {
            return stage<Pass>::tally_in(Fold::part_of(own));
        };
        row_results<Op> own = known_in_pass<Pass>();
        const auto target = stage<Pass>::positions(fold.part_of(own)).target;
        running_weight<decltype(target + 0)> running = {target, stage<Pass>::scale};
        const int thread = threadIdx.x;
        const state<Pass> of_chunk =
            thread < row.work.shape.parts ? table<Pass>()[thread] : fold.identity();
        const u32 start = running.first_to_reach(tally_in(of_chunk)) * row.chunk_length;
        const u32 each = u32(divide_up(row.chunk_length, capacity)), begin = start + thread * each;
        const u32 end = smaller(begin + each, smaller(start + row.chunk_length, row.n));
        const auto state_at = [&](u32 i) {
            auto values = row.load_one(i);
            return row.template run<Pass>(values, i, own);
        };
        state<Pass> acc = fold.identity();
#pragma unroll 2
        for (u32 i = begin; i < end; i++)
            acc = fold.combine(acc, state_at(i));
        if (running.first_to_reach(tally_in(acc)) == thread) {
            u32 found = begin;
            OPGEN_NO_UNROLL
            for (u32 i = begin; i < end && each > 1; i++)
                if (const state<Pass> one = state_at(i); running.goes_on_to(tally_in(one)))
                    found = i, acc = one;
            stage<Pass>::arrive(fold.part_of(known()), found, fold.part_of(acc));
        }
        __syncthreads();
    }

    // ---- The outputs ----

    __device__ __forceinline__ void write_outputs() {
        const row_results<Op> own = known();
        if constexpr (row_groups<Op>::writes_elements) {
            // Another block may yet be locating in an array that is updated in place.
            if (passes<Op>::locates && is_clustered())
                await_cluster();
            row.for_each_chunk([&](int, u32 begin, u32 end) {
                row.for_each_pack(begin, end,
                                  [&](auto &values, u32 i) { row.write(values, i, own); });
            });
        } else if (row.block == 0 && threadIdx.x == 0) {
            auto values = row.load_one(0);
            row.write(values, 0, own);
        }
    }
};

template <class Op> struct row_searched : kernel_base<OPGEN_ROW_SEARCHED> {
    static constexpr int max_threads = OPGEN_SEARCHING_THREADS,
                         min_blocks = tuning::searching_blocks;

    staged_rows<Op> work;

    __device__ __forceinline__ void run() const {
        row_searcher<with_short_rows<Op>, staged_rows<Op>>(work).run();
    }
};

} // namespace opgen::gpu
