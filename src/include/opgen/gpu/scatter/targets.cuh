// The targets of an `update` clause. Each has a router of its own, and may have bins. A warp runs
// the clause in the way that its last indices called for.
#pragma once

#include <opgen/gpu/block/pairs.cuh>
#include <opgen/gpu/block/runs.cuh>

namespace opgen::gpu {

template <class Op, class = typename Op::opgen_outputs,
          class = std::make_integer_sequence<int, target_count<typename Op::opgen_outputs>>>
struct routed_targets;

template <class Op, class... Target, int... K>
struct routed_targets<Op, group<Target...>, std::integer_sequence<int, K...>>
    : pairing_router<one_target<Op, Target>>... {
    template <class Which> using part = pairing_router<one_target<Op, Which>>;

    runs longest = runs::none;

    template <class Work>
    __device__ __forceinline__ explicit routed_targets(const Work &work)
        : part<Target>({work.constants, {member<Target>(work.targets)}}, work.bins[K].copies,
                       work.bins[K].start)... {}

    template <class Element>
    __device__ __forceinline__ void run(const updates<Op> &clause, const Element &element) {
        if (longest == runs::twos)
            return clause.run(sink<runs::twos>{*this}, element);
        if (longest == runs::whole)
            return clause.run(sink<runs::whole>{*this}, element);
        clause.run(sink<runs::none>{*this}, element);
        (part<Target>::release(), ...);
    }

    // For the whole warp, between elements.
    __device__ __forceinline__ void review() {
        longest = runs(largest_of({int(runs_for<one_target<Op, Target>>(*this))...}));
        if (longest != runs::twos || sizeof...(Target) > 1)
            (part<Target>::elect(part<Target>::last_index), ...);
    }

    __device__ __forceinline__ void finish() { (part<Target>::finish(), ...); }

  private:
    template <runs Longest> struct sink {
        routed_targets &targets;

        template <class Which, class Value>
        __device__ __forceinline__ void take(i64 index, Value value) const {
            part<Which> &route = targets;
            if constexpr (Longest == runs::none)
                route.offer(index, value);
            else if (sizeof...(Target) == 1 || takes_runs(route))
                update_in_runs<Longest>(route, u32(index), value);
            else
                route.take_at(index, value);
        }
    };
};

} // namespace opgen::gpu
