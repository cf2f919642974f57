// REDUCE, in any order, down long columns. Neighbouring threads have neighbouring results, and load
// a word or so each. Those make whole sectors, however the rows are aligned.
#pragma once

#include <opgen/gpu/grid/partials.cuh>
#include <opgen/gpu/memory/rows.cuh>
#include <opgen/kernel/fold.hpp>

namespace opgen::gpu {

// So many folds, with the clauses of one.
template <class Op, int Width> struct abreast {
    struct state {
        typename Op::opgen_state lanes[Width];
    };

    fold<Op> one;

    __device__ __forceinline__ state identity() const {
        return each([&](int) { return one.identity(); });
    }
    __device__ __forceinline__ state combine(const state &a, const state &b) const {
        return each([&](int lane) { return one.combine(a.lanes[lane], b.lanes[lane]); });
    }
    __device__ __forceinline__ state
    load(const fragment<typename Op::opgen_inputs, Width> &from) const {
        return each([&](int lane) { return one.load(from, lane); });
    }

  private:
    template <class Make> static __device__ __forceinline__ state each(Make make) {
        state all;
        OPGEN_UNROLL
        for (int lane = 0; lane < Width; lane++)
            all.lanes[lane] = make(lane);
        return all;
    }
};

// A pack whose lanes belong to different results, and so have the same `i`.
template <class Policy> struct across : Policy {
    template <class Member> __device__ __forceinline__ i64 step() const { return 0; }
};

template <class Op, class Inputs = traits<typename Op::opgen_inputs>>
using column_tuning =
    tuning::column_reduce<Inputs::widest, Inputs::bytes_read, sizeof(typename Op::opgen_state)>;

template <class Op> struct column_reduction {
    using inputs = typename Op::opgen_inputs;
    using arrays = typename fold<Op>::arrays;
    using tuned = column_tuning<Op>;
    static constexpr int width = tuned::width, depth = tuned::depth;
    using folds = abreast<Op, width>;
    using state = typename folds::state;
    using lanes = across<edge_policy>;

    opgen_column_shape shape;
    arrays origin;
    typename Op::opgen_constants constants;
    rows<arrays, width> kept;
    axes<inputs> folded; // columns run along the first

    // Adds every `step`-th row, from the `first`.
    __device__ __forceinline__ void fold_column(const folds &clauses, state &acc, const inputs &top,
                                                const lanes &policy, int first, int step) const {
        const strides<inputs> &down = folded.axis[0].stride,
                              hop = strides<inputs>{}.plus(down, step);
        inputs at = down.move(top, first);
        i64 left = i64(folded.axis[0].extent.value) - first;
        OPGEN_NO_UNROLL
        for (; left > (depth - 1) * step; left -= depth * step) {
            fragment<inputs, width> loaded[depth];
            load(loaded, policy, at, hop, [](int) { return true; });
            acc = clauses.combine(
                acc, pairwise<depth>(clauses, [&](int d) { return clauses.load(loaded[d]); }));
        }
        OPGEN_NO_UNROLL
        for (int rest = int(left); rest > 0; rest -= tuned::tail_depth * step) {
            const auto exists = [&](int d) { return d * step < rest; };
            fragment<inputs, width> loaded[tuned::tail_depth];
            load(loaded, policy, at, hop, exists);
            OPGEN_UNROLL
            for (int d = 0; d < tuned::tail_depth && exists(d); d++)
                acc = clauses.combine(acc, clauses.load(loaded[d]));
        }
    }

  private:
    template <int Count, class Exists>
    __device__ __forceinline__ void load(fragment<inputs, width> (&into)[Count],
                                         const lanes &policy, inputs &at,
                                         const strides<inputs> &hop, Exists exists) const {
        const auto from = [&](const auto &chosen) {
            OPGEN_UNROLL
            for (int d = 0; d < Count; d++, at = hop.move(at, 1))
                if (exists(d))
                    into[d].load(chosen, at);
        };
        if (width == 1 || shape.has_whole_packs)
            from(across<whole_policy>{});
        else
            from(policy);
    }
};

template <class Op> struct reduce_columns : kernel_base<OPGEN_REDUCE_COLUMNS> {
    static constexpr int min_blocks = OPGEN_RESIDENT_BLOCKS;
    static constexpr int width = column_reduction<Op>::width, depth = column_reduction<Op>::depth;
    static constexpr int state_bytes = sizeof(words<typename column_reduction<Op>::state>);

    column_reduction<Op> work;
    opgen_scratch scratch;

    __device__ __forceinline__ void run() const {
        const opgen_thread_groups &thread_groups = work.shape.thread_groups;
        const thread_coords thread(thread_groups, blockIdx.x);
        const i64 item = i64(thread.item_set) * thread_groups.items + thread.item;
        const auto results = work.kept.find(work.origin, smaller(item, work.kept.packs - 1));
        const across<edge_policy> policy = {{{}, int(smaller(results.left, width)) - 1}};
        const auto top = part_of<typename Op::opgen_inputs>::in(results.at);
        await_stream();

        const abreast<Op, width> clauses = {fold<Op>(work.constants)};
        auto acc = clauses.identity();
        const int row_splits = work.shape.row_splits, column_splits = work.shape.column_splits;
        OPGEN_NO_UNROLL
        for (u32 column = row_splits > 1 ? 0 : thread.split; column < work.shape.columns;
             column += column_splits)
            work.fold_column(clauses, acc, work.folded.locate(top, column, 1), policy,
                             (row_splits > 1 ? thread.split : 0) * thread_groups.group_size +
                                 thread.rank,
                             row_splits * thread_groups.group_size);
        if (!finish_item(clauses, acc, thread_groups, thread, scratch) || item >= work.kept.packs ||
            thread.rank > 0)
            return;
        OPGEN_UNROLL
        for (int lane = 0; lane < width; lane++)
            if (policy.has(lane))
                clauses.one.store(acc.lanes[lane], work.kept.stride().move(results.at, lane));
    }
};

} // namespace opgen::gpu
