// Launching a kernel on a queue.
#pragma once

#include <opgen/gpu/machine.cuh>

#include <stdio.h>

namespace opgen::gpu {

constexpr int architectures[] = {__CUDA_ARCH_LIST__}; // in rising order, with 900 for sm_90

// For that architecture, or for a later one.
static constexpr bool has_code_for(int least) {
    return architectures[sizeof architectures / sizeof(int) - 1] >= 10 * least;
}

// Whether the driver is sure to choose such code.
static inline bool runs_code_for(int least, const opgen_device &device) {
    for (int architecture : architectures)
        if (architecture == 10 * device.architecture)
            return device.architecture >= least;
    return architectures[0] >= 10 * least;
}

// Such as "sm_80 sm_90 with CUDA 13.0".
static inline const char *built_for() {
    static const struct names {
        char text[256] = "";
        names() {
            for (int architecture : architectures)
                snprintf(text + strlen(text), sizeof text - strlen(text), "sm_%d ",
                         architecture / 10);
            snprintf(text + strlen(text), sizeof text - strlen(text), "with CUDA %d.%d",
                     CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
        }
    } names;
    return names.text;
}

struct grid {
    i64 blocks;
    int threads = OPGEN_THREADS, shared_bytes = 0;
    opgen_scratch *scratch = nullptr; // one of the kernel's parameters, if it needs that filled in
    size_t partial_bytes = 0, board_words = 0, cluster = 0;
};

template <auto Kernel> static int find_kernel(void **handle) {
    return cudaGetKernel(reinterpret_cast<cudaKernel_t *>(handle),
                         reinterpret_cast<const void *>(Kernel));
}

OPGEN_OUT_OF_LINE inline opgen_status launch_kernel(const opgen_plan &plan, opgen_kernel *kernel,
                                                    const grid &shape, void **parameters) {
    if (shape.blocks > INT32_MAX)
        return opgen_fail(OPGEN_ERROR_UNSUPPORTED, "%s: %lld elements are too many for one launch",
                          plan.op->name, (long long)plan.n);
    const opgen_launch request = {plan.op->name,
                                  kernel,
                                  unsigned(shape.blocks),
                                  unsigned(shape.threads),
                                  unsigned(shape.shared_bytes),
                                  parameters,
                                  shape.scratch,
                                  shape.partial_bytes,
                                  shape.board_words,
                                  shape.cluster};
    return opgen_queue_launch(plan.queue, &request);
}

// The parameters have exactly the kernel's types.
template <auto Kernel, class... Parameter>
static opgen_status launch(const opgen_plan &plan, const grid &shape,
                           const Parameter &...parameters) {
    static_assert(std::is_same_v<decltype(Kernel), void (*)(Parameter...)>);
    static opgen_kernel kernel = {find_kernel<Kernel>, built_for, 0};
    void *addresses[] = {const_cast<Parameter *>(&parameters)...};
    return launch_kernel(plan, &kernel, shape, addresses);
}

} // namespace opgen::gpu
