// The clauses of a REDUCE or a SCAN, for a specialised kernel.
#pragma once

#include "registers.cuh"

#include <opgen/kernel/fold.hpp>

namespace opgen::gpu {

template <class Op> struct tile_fold : fold<Op> {
    using state = typename Op::opgen_state;
    static constexpr bool commutes_exactly =
        std::is_arithmetic_v<state> && !std::is_same_v<typename Op::opgen_builtin, builtin::none>;

    template <class Parameter>
    __device__ __forceinline__ explicit tile_fold(const Parameter &given)
        : fold<Op>(part_of<typename Op::opgen_constants>::in(given.arguments)) {}

    static __device__ __forceinline__ void finish(const state &total, state &known) {
        known = total;
    }
};

template <class Op, class = typename Op::opgen_inputs, class = typename Op::opgen_outputs,
          class = typename Op::opgen_constants>
struct clauses_body;

template <class Op, class... In, class... Out, class... Constant>
struct clauses_body<Op, group<In...>, group<Out...>, group<Constant...>> {
    using op = Op;
    using arguments = group<In..., Out..., Constant...>;
    using state = typename Op::opgen_state;
    using values = tile_element<arguments>;

    static __device__ __forceinline__ state load(values &own) {
        return Op::opgen_load(own.template get<In>()..., own.template get<Constant>()...);
    }
    static __device__ __forceinline__ void store_result(const state &total, values &own) {
        Op::opgen_store(total, own.template get<Out>()..., own.template get<Constant>()...);
    }
    static __device__ __forceinline__ void store_element(const state &total, values &own) {
        Op::opgen_store(total, own.template get<In>()..., own.template get<Out>()...,
                        own.template get<Constant>()...);
    }
};

} // namespace opgen::gpu
