// Launching a kernel on a queue, and ordering it after the queue's earlier work.
#pragma once

#include <opgen/kernel/portable.hpp>
#include <opgen/plan.h>

#include <stdio.h>

#if CUDART_VERSION < 12010
#error "opgen needs CUDA 12.1 or later"
#elif OPGEN_ARCH && OPGEN_ARCH < 700
#error "opgen needs a GPU architecture of sm_70 or later"
#endif

namespace opgen::gpu {

// Every kernel starts with this, since it may be launched before the previous one has ended. For
// the same reason no pointer is __restrict__: its loads could be moved above the wait.
__device__ __forceinline__ void await_stream() {
#if OPGEN_ARCH >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Copies one pack from global to shared memory. Where the GPU can, that needs no register and waits
// for nothing until await_copies(), so a whole tile is in flight at once.
template <class Pack> __device__ __forceinline__ void start_copy(Pack *to, const void *from) {
#if OPGEN_ARCH >= 800
    const u32 address = u32(__cvta_generic_to_shared(to));
    if constexpr (sizeof(Pack) == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from)
                     : "memory");
    else if constexpr (sizeof(Pack) >= 4)
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from),
                     "n"(sizeof(Pack))
                     : "memory");
    else
#endif
        *to = *static_cast<const Pack *>(from);
}

__device__ __forceinline__ void await_copies() {
#if OPGEN_ARCH >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// A hint, which may name any address that the kernel could read.
__device__ __forceinline__ void prefetch(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// Such as "sm_80 sm_90 with CUDA 13.0".
static inline const char *built_for() {
    static const struct names {
        char text[256] = "";
        names() {
            static constexpr int architectures[] = {__CUDA_ARCH_LIST__};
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
    size_t partial_bytes = 0, board_words = 0;
};

template <auto Kernel> static int find_kernel(void **handle) {
    return cudaGetKernel(reinterpret_cast<cudaKernel_t *>(handle),
                         reinterpret_cast<const void *>(Kernel));
}

// The parameters have exactly the kernel's types.
template <auto Kernel, class... Parameter>
static opgen_status launch(const opgen_plan &plan, grid shape, const Parameter &...parameters) {
    static_assert(std::is_same_v<decltype(Kernel), void (*)(Parameter...)>);
    if (shape.blocks > INT32_MAX)
        return opgen_fail(OPGEN_ERROR_UNSUPPORTED, "%s: %lld elements are too many for one launch",
                          plan.op->name, (long long)plan.n);
    static opgen_kernel kernel = {find_kernel<Kernel>, built_for, 0};
    void *addresses[] = {const_cast<Parameter *>(&parameters)...};
    const opgen_launch request = {plan.op->name,
                                  &kernel,
                                  unsigned(shape.blocks),
                                  unsigned(shape.threads),
                                  unsigned(shape.shared_bytes),
                                  addresses,
                                  shape.scratch,
                                  shape.partial_bytes,
                                  shape.board_words};
    return opgen_queue_launch(plan.queue, &request);
}

} // namespace opgen::gpu
