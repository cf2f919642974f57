// SCATTER on the GPU.
#pragma once

#include "scatter/rows.cuh"
#include "scatter/updates.cuh"

#include <opgen/kernel/accumulators.hpp>

namespace opgen::gpu {

template <class Accumulators> __global__ void sweep_target(const Accumulators own) {
    await_stream();
    if (const i64 index = i64(blockIdx.x) * OPGEN_THREADS + threadIdx.x; index < own.target.size)
        own.visit(index);
}

template <class Op> opgen_status launch_scatter(const opgen_plan *plan) {
    if constexpr (has_updates<Op>)
        return launch_updates<Op>(plan, Op::opgen_outputs::bind(*plan));
    else
        return launch_scatter_rows<Op>(plan);
}

template <class Op> opgen_status scatter(const opgen_plan *plan) {
    if constexpr (is_widened<Op>)
        return scatter_to_accumulators<Op>(*plan, launch_scatter<Op>, [&](auto own) {
            return launch<sweep_target<decltype(own)>>(
                *plan, {divide_up(own.target.size, OPGEN_THREADS)}, own);
        });
    else
        return launch_scatter<Op>(plan);
}

} // namespace opgen::gpu
