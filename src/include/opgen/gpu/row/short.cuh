// ROW, for pairs, points and the like, where the body shows their length. A thread keeps a pack of
// whole rows in registers.
#pragma once

#include "across.cuh"
#include "rounds.cuh"

namespace opgen::gpu {

template <class Op>
constexpr int short_length = row_groups<Op>::has_sums ? 0 : Op::opgen_short_length;

template <class Op> using short_rows = packed_rows<Op, row_width<Op>>;

// A pack that is in registers already, or is to stay there.
template <class Pack> struct register_policy {
    Pack &fragment;

    template <int Width, class Member> __device__ __forceinline__ Pack load(const Member &) const {
        return fragment;
    }
    template <class Member>
    __device__ __forceinline__ void store(const Member &, const Pack &packed) const {
        fragment = packed;
    }
};

template <class Op> struct short_pack : pack_of_rows<Op, row_width<Op>> {
    static constexpr int width = row_width<Op>, n = short_length<Op>;
    using base = pack_of_rows<Op, width>;
    using base::row_at, base::row_of, base::policy, base::work;
    using groups = row_groups<Op>;

    row_values<Op, 1, width> values[n];

    __device__ __forceinline__ short_pack(const short_rows<Op> &work, i64 pack)
        : base(work, pack) {}

    __device__ __forceinline__ void run() {
        const auto at = base::start();
        values[0].template load<typename groups::constants>(whole_policy(), work.origin);
        values[0].template load<typename groups::rows>(policy(), row_at);
        OPGEN_UNROLL
        for (int i = 0; i < n; i++) {
            values[i] = values[0];
            values[i].template load<typename groups::columns>(whole_policy(), step().move(at, i));
        }
        const auto elements = part_of<typename groups::elements>::in(at);
        for_each_member(elements, [&](const auto &array) { load(array); });
        OPGEN_UNROLL
        for (int lane = 0; lane < width; lane++)
            run_row<0>(lane, {});
        for_each_member(elements, [&](const auto &array) { store(array); });
        values[0].template store<typename groups::rows>(policy(), row_at);
    }

  private:
    template <class Member> using pack_t = pack<typename traits<Member>::stored, width>;

    __device__ __forceinline__ const auto &step() const { return work.folded.axis[0].stride; }

    template <int Pass> __device__ __forceinline__ void run_row(int lane, row_results<Op> known) {
        const pass_fold<Op, Pass> clauses = {n};
        auto acc = clauses.identity();
        OPGEN_UNROLL
        for (int i = 0; i < n; i++)
            values[i].template run<Pass>(lane, {i, n, row_of(lane)}, known, acc);
        clauses.finish(acc, known);
        if constexpr (Pass < groups::last_pass)
            run_row<Pass + 1>(lane, known);
    }

    template <class Member> __device__ __forceinline__ bool is_interleaved() const {
        return base::if_complete(work.shape.interleaved) >> traits<Member>::column & 1;
    }

    template <class Member> __device__ __forceinline__ void load(const Member &at) {
        if constexpr (traits<Member>::is_read) {
            pack_t<Member> packs[n] = {}, rows[n];
            if (is_interleaved<Member>()) {
                OPGEN_UNROLL
                for (int k = 0; k < n; k++)
                    rows[k] = pack_t<Member>::load(at.data + k * width);
                OPGEN_UNROLL
                for (int e = 0; e < n * width; e++)
                    packs[e % n].add(e / n, rows[e / width].code(e % width));
            } else {
                OPGEN_UNROLL
                for (int i = 0; i < n; i++)
                    packs[i] =
                        policy().template load<width>(moved(at, i * step().template of<Member>()));
            }
            OPGEN_UNROLL
            for (int i = 0; i < n; i++)
                static_cast<slot<Member, width> &>(values[i]).load(
                    register_policy<pack_t<Member>>{packs[i]}, at);
        }
    }

    template <class Member> __device__ __forceinline__ void store(const Member &at) const {
        if constexpr (traits<Member>::is_written) {
            pack_t<Member> packs[n], rows[n] = {};
            OPGEN_UNROLL
            for (int i = 0; i < n; i++)
                static_cast<const slot<Member, width> &>(values[i]).store(
                    register_policy<pack_t<Member>>{packs[i]}, at);
            if (is_interleaved<Member>()) {
                OPGEN_UNROLL
                for (int e = 0; e < n * width; e++)
                    rows[e / width].add(e % width, packs[e % n].code(e / n));
                OPGEN_UNROLL
                for (int k = 0; k < n; k++)
                    rows[k].store(at.data + k * width);
            } else {
                OPGEN_UNROLL
                for (int i = 0; i < n; i++)
                    policy().store(moved(at, i * step().template of<Member>()), packs[i]);
            }
        }
    }
};

template <class Op> struct row_short : kernel_base<OPGEN_ROW_SHORT> {
    static constexpr int width = short_rows<Op>::width;

    short_rows<Op> work;

    __device__ __forceinline__ void run() const {
        const i64 pack = i64(blockIdx.x) * OPGEN_THREADS + threadIdx.x;
        await_stream();
        if (pack < work.packing.packs)
            short_pack<Op>(work, pack).run();
    }
};

} // namespace opgen::gpu
