// The last pass over a stretch, which writes the outputs and adds up any `out column`.
#pragma once

#include "totals.cuh"

namespace opgen::gpu {

template <class Op> struct stretch_writer {
    using groups = row_groups<Op>;
    static constexpr int width = row_width<Op>;
    const stretch<Op> &part;

    __device__ __forceinline__ void write() const {
        if constexpr (traits<typename groups::rows>::written != 0)
            if (part.rank == 0 && part.place() == 0 && part.count > 0)
                outputs_of_one(0).template store<typename groups::rows>(whole_policy(),
                                                                        part.row_at);
        if constexpr (groups::writes_elements)
            write_elements();
    }

  private:
    using pack_values = row_values<Op, width, 1>;

    // A bit for each of a thread's steps whose pack must be run again.
    struct misses {
        u64 steps = 0, bit = 1;

        __device__ __forceinline__ void note(bool has_missed) {
            steps |= has_missed ? bit : 0;
            bit *= 2;
        }
    };

    __device__ __forceinline__ int step() const { return part.group_size() * width; }

    __device__ __forceinline__ auto outputs_of_one(int e) const {
        auto values = part.template load<1>(e, whole_policy(), whole_policy());
        part.template run<groups::last_pass>(values, e);
        return values;
    }

    // Returns whether it has missed.
    __device__ __forceinline__ bool run(pack_values &values, int e) const {
        bool has_missed = false;
        if constexpr (groups::last_pass >= first_fast_pass<Op>)
            part.template try_to_run<groups::last_pass>(values, e, has_missed);
        else
            part.template run<groups::last_pass>(values, e);
        return has_missed;
    }

    template <int Width, class Global>
    __device__ __forceinline__ void store(const row_values<Op, Width, 1> &values, int e,
                                          const Global &in_global) const {
        values.template store<typename groups::elements>(in_global, part.global_at(in_global, e));
        stretch_totals<Op>{part}.add(values, e);
    }

    // Nothing is folded here, so packs can start where the first output's do. The first thread may
    // start a pack early, so that each round of stores fills its sectors, and repeat its neighbour.
    __device__ __forceinline__ void write_elements() const {
        const int late = groups::has_sums ? 0 : leading_misalignment<2 * width>(part.at);
        const packs_between<width> packs(late, part.count);
        const int first = packs.head + part.rank * width - ((late + packs.head) & width);
        misses missed;
        if (::max(first, packs.head) < packs.end && part.work.shape.writes_whole_packs)
            write_whole_packs(first, packs, missed);
        else if (::max(first, packs.head) < packs.end)
            write_any_packs(first, packs, missed);
        const auto write_one = [&](int e) { store(outputs_of_one(e), e, whole_policy()); };
        packs.visit_the_rest(part.rank, part.group_size(), write_one);
        OPGEN_NO_UNROLL
        for (; missed.steps; missed.steps &= missed.steps - 1) {
            const int e = ::max(first + (__ffsll(missed.steps) - 1) * step(), packs.head);
            OPGEN_NO_UNROLL
            for (int lane = 0; lane < width; lane++)
                write_one(e + lane);
        }
    }

    __device__ __forceinline__ void write_any_packs(int next, const packs_between<width> &packs,
                                                    misses &missed) const {
        OPGEN_NO_UNROLL
        for (int e = ::max(next, packs.head); e < packs.end; e = next += step()) {
            auto values =
                part.template load<width>(e, part.shifted_by(packs.head), part.any_policy(e));
            const bool has_missed = run(values, e);
            missed.note(has_missed);
            if (!has_missed)
                store(values, e, part.any_policy(e));
        }
    }

    __device__ __forceinline__ void write_whole_packs(int next, const packs_between<width> &packs,
                                                      misses &missed) const {
        int e = ::max(next, packs.head);
        auto ahead = part.template load<width>(e, whole_policy(), contiguous_policy());
        OPGEN_NO_UNROLL
        do {
            auto values = ahead;
            const bool has_missed = run(values, e);
            if ((next += step()) < packs.end)
                ahead = part.template load<width>(next, whole_policy(), contiguous_policy());
            missed.note(has_missed);
            if (!has_missed)
                store(values, e, contiguous_policy());
        } while ((e = next) < packs.end);
    }
};

} // namespace opgen::gpu
