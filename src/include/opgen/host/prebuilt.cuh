// What nvcc compiles for an instance: each of its kernels, and the table by which C finds them.
#pragma once

#include <opgen/gpu/fold_partials.cuh>

#include <stdio.h>

namespace opgen::gpu {

static constexpr int built_architectures[] = {__CUDA_ARCH_LIST__, 0};

// Such as "sm_80 sm_90 with CUDA 13.0".
static inline const char *built_for() {
    static const struct names {
        char text[256] = "";
        names() {
            for (int architecture : {__CUDA_ARCH_LIST__})
                snprintf(text + strlen(text), sizeof text - strlen(text), "sm_%d ",
                         architecture / 10);
            snprintf(text + strlen(text), sizeof text - strlen(text), "with CUDA %d.%d",
                     CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
        }
    } names;
    return names.text;
}

template <class Kernel> static int find_kernel([[maybe_unused]] void **handle) {
    if constexpr (std::is_same_v<Kernel, no_kernel>)
        return cudaErrorInvalidDeviceFunction;
    else
        return cudaGetKernel(reinterpret_cast<cudaKernel_t *>(handle),
                             reinterpret_cast<const void *>(entry<Kernel>));
}

template <class Kind, class... Kernel> static const opgen_prebuilt *prebuilt(types<Kernel...>) {
    static constexpr opgen_traits traits = instance<Kind>::traits();
    static opgen_kernel kernels[] = {{find_kernel<Kernel>, built_for, nullptr, 0}...};
    static const opgen_prebuilt all = {&traits, kernels, built_architectures, nullptr, nullptr};
    return &all;
}

template <class Kind, auto Run = opgen_run_prebuilt> opgen_status launcher(const opgen_plan *plan) {
    return Run(plan, prebuilt<Kind>(typename Kind::kernels()));
}

// For an operator whose outputs may fold.
template <template <class> class Kind, class Op> opgen_status folding(const opgen_plan *plan) {
    static opgen_kernel folder = {find_kernel<fold_partials<Op>>, built_for, nullptr, 0};
    using plain = Kind<unfolded_t<Op>>;
    using wide = Kind<widened_t<Op>>;
    opgen_prebuilt all = *prebuilt<plain>(typename plain::kernels());
    all.widened = prebuilt<wide>(typename wide::kernels());
    all.folder = &folder;
    return opgen_run_prebuilt(plan, &all);
}

} // namespace opgen::gpu
