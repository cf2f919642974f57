// The last pass over a stretch, which writes the outputs and adds up any `out column`.
#pragma once

#include "totals.cuh"

namespace opgen::gpu {

template <class Op> struct stretch_writer {
    using groups = row_groups<Op>;
    static constexpr int width = row_width<Op>;
    const stretch<Op> &own;

    __device__ __forceinline__ void write() const {
        if constexpr (traits<typename groups::rows>::written != 0)
            if (own.member == 0 && own.place() == 0 && own.count > 0)
                outputs_of_one(0).template store<typename groups::rows>(whole_site(), own.row_at);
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

    __device__ __forceinline__ int step() const { return own.team() * width; }

    __device__ __forceinline__ auto outputs_of_one(int e) const {
        auto values = own.template load<1>(e, whole_site(), whole_site());
        own.template run<groups::last_pass>(values, e);
        return values;
    }

    // Returns whether it has missed.
    __device__ __forceinline__ bool run(pack_values &values, int e) const {
        bool has_missed = false;
        if constexpr (groups::last_pass >= first_hasty_pass<Op>)
            own.template try_to_run<groups::last_pass>(values, e, has_missed);
        else
            own.template run<groups::last_pass>(values, e);
        return has_missed;
    }

    template <int Width, class Global>
    __device__ __forceinline__ void store(const row_values<Op, Width, 1> &values, int e,
                                          const Global &in_global) const {
        values.template store<typename groups::elements>(in_global, own.global_at(in_global, e));
        stretch_totals<Op>{own}.add(values, e);
    }

    // Nothing is folded here, so packs can start where the first output's do. The first member may
    // start a pack early, so that each round of stores fills its sectors, and repeat its neighbour.
    __device__ __forceinline__ void write_elements() const {
        const int late = groups::has_sums ? 0 : leading_misalignment<2 * width>(own.at);
        const packs_between<width> packs(late, own.count);
        const int first = packs.head + own.member * width - ((late + packs.head) & width);
        misses missed;
        if (::max(first, packs.head) < packs.end && own.work.shape.writes_whole_packs)
            write_whole_packs(first, packs, missed);
        else if (::max(first, packs.head) < packs.end)
            write_any_packs(first, packs, missed);
        const auto write_one = [&](int e) { store(outputs_of_one(e), e, whole_site()); };
        packs.visit_the_rest(own.member, own.team(), write_one);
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
            auto values = own.template load<width>(e, own.shifted_by(packs.head), own.any_site(e));
            const bool has_missed = run(values, e);
            missed.note(has_missed);
            if (!has_missed)
                store(values, e, own.any_site(e));
        }
    }

    __device__ __forceinline__ void write_whole_packs(int next, const packs_between<width> &packs,
                                                      misses &missed) const {
        int e = ::max(next, packs.head);
        auto ahead = own.template load<width>(e, whole_site(), contiguous_site());
        OPGEN_NO_UNROLL
        do {
            auto values = ahead;
            const bool has_missed = run(values, e);
            if ((next += step()) < packs.end)
                ahead = own.template load<width>(next, whole_site(), contiguous_site());
            missed.note(has_missed);
            if (!has_missed)
                store(values, e, contiguous_site());
        } while ((e = next) < packs.end);
    }
};

} // namespace opgen::gpu
