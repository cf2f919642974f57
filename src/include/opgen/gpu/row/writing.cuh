// The last pass over a stretch, which writes the outputs and adds up any `out column`.
#pragma once

#include "stretch.cuh"

namespace opgen::gpu {

template <class Op> struct stretch_writer {
    using groups = row_groups<Op>;
    static constexpr int width = row_width<Op>;
    const stretch<Op> &own;

    __device__ __forceinline__ void write() const {
        if constexpr (traits<typename groups::rows>::written != 0)
            if (own.member == 0 && own.place() == 0 && own.count > 0)
                outputs_at<1>(0, whole_site(), whole_site())
                    .template store<typename groups::rows>(whole_site(), own.row_at);
        if constexpr (groups::writes_elements)
            write_elements();
    }

    __device__ __forceinline__ void clear_sums() const {
        OPGEN_NO_UNROLL
        for (int e = own.member; e < own.length; e += own.team())
            held<typename groups::totals, 1>().store(whole_site(), moved(own.sums, e));
    }

    // The block's rows, in order, make one partial row.
    __device__ __forceinline__ void leave_sums(i64 slot) const {
        const opgen_row_work &shape = own.work.shape;
        __syncthreads();
        leave(moved(own.sums, -own.item * shape.pitch),
              own.round.template totals_from<Op>(slot * shape.n + own.begin));
    }

  private:
    template <int Width, class Shared, class Global>
    __device__ __forceinline__ auto outputs_at(int e, const Shared &in_tile,
                                               const Global &in_global) const {
        auto values = own.template load<Width>(e, in_tile, in_global);
        own.template run<groups::last_pass>(values, e);
        return values;
    }

    template <class Values, class Global>
    __device__ __forceinline__ void store(const Values &values, int e,
                                          const Global &in_global) const {
        values.template store<typename groups::elements>(in_global, own.global_at(in_global, e));
        values.add_to(moved(own.sums, e), false);
    }

    // Nothing is folded here, so packs can start where the first output's do. The first member may
    // start a pack early, so that each round of stores fills its sectors, and repeat its neighbour.
    __device__ __forceinline__ void write_elements() const {
        const int late = groups::has_sums ? 0 : leading_misalignment<2 * width>(own.at);
        const packs_between<width> packs(late, own.count);
        const int first = packs.head + own.member * width - ((late + packs.head) & width);
        if (::max(first, packs.head) < packs.end && own.work.shape.writes_whole_packs)
            write_whole_packs(first, packs);
        else if (::max(first, packs.head) < packs.end)
            write_any_packs(first, packs);
        packs.visit_the_rest(own.member, own.team(), [&](int e) {
            store(outputs_at<1>(e, whole_site(), whole_site()), e, whole_site());
        });
    }

    __device__ __forceinline__ void write_any_packs(int next,
                                                    const packs_between<width> &packs) const {
        OPGEN_NO_UNROLL
        for (int e = ::max(next, packs.head); e < packs.end; e = next += own.team() * width)
            store(outputs_at<width>(e, own.shifted_by(packs.head), own.any_site(e)), e,
                  own.any_site(e));
    }

    __device__ __forceinline__ void write_whole_packs(int next,
                                                      const packs_between<width> &packs) const {
        int e = ::max(next, packs.head);
        auto ahead = own.template load<width>(e, whole_site(), contiguous_site());
        OPGEN_NO_UNROLL
        do {
            auto values = ahead;
            own.template run<groups::last_pass>(values, e);
            if ((next += own.team() * width) < packs.end)
                ahead = own.template load<width>(next, whole_site(), contiguous_site());
            store(values, e, contiguous_site());
        } while ((e = next) < packs.end);
    }

    template <class... Total>
    __device__ __forceinline__ void leave(const group<Total...> &from,
                                          const group<Total...> &to) const {
        const int threads = own.work.shape.teams.items * own.team();
        OPGEN_NO_UNROLL
        for (int e = own.item * own.team() + own.member; e < own.length; e += threads)
            ((member<Total>(to).data[e] = over_items(moved(member<Total>(from), e))), ...);
    }

    template <int Index, class C>
    __device__ __forceinline__ bits_t<C> over_items(const inout<Index, C> &first) const {
        const opgen_row_work &shape = own.work.shape;
        C acc = 0;
        for (int item = 0; item < shape.teams.items; item++)
            acc = builtin::add::combine(acc, decode<C>(first.data[item * shape.pitch]));
        return encode<C>(acc);
    }
};

} // namespace opgen::gpu
