// What every layer takes for granted: the toolkit, the shape of a block, and the stream's order.
#pragma once

#include "tuning.h"

#include <opgen/gpu/parameters.h>
#include <opgen/kernel/portable.hpp>

#if defined CUDART_VERSION && CUDART_VERSION < 12010
#error "opgen needs CUDA 12.1 or later"
#elif OPGEN_ARCH && OPGEN_ARCH < 700
#error "opgen needs a GPU architecture of sm_70 or later"
#endif

namespace opgen::gpu {

constexpr int warp_size = 32, warps = OPGEN_THREADS / warp_size;

// Whether any of the code that is being compiled has TMA and clusters.
constexpr bool is_built_for_sm_90 = largest_of({__CUDA_ARCH_LIST__}) >= 900;

__device__ __forceinline__ int lane_id() {
    return int(threadIdx.x % warp_size);
}

__device__ __forceinline__ int warp_id() {
    return int(threadIdx.x / warp_size);
}

// What the launch asked for, aligned to 16 bytes.
__device__ __forceinline__ char *shared_memory() {
    extern __shared__ uint4 asked_for[];
    return reinterpret_cast<char *>(asked_for);
}

// Saying where an address lies spares the GPU finding out.
template <class X> __device__ __forceinline__ X *in_global_memory(i64 address) {
    return static_cast<X *>(__cvta_global_to_generic(address));
}

template <class X> __device__ __forceinline__ X *in_shared_memory(u32 address) {
    return static_cast<X *>(__cvta_shared_to_generic(address));
}

__device__ __forceinline__ u32 shared_address(const void *pointer) {
    return u32(__cvta_generic_to_shared(pointer));
}

// Every kernel starts with this, since it may be launched before the previous one has ended. For
// the same reason no pointer is __restrict__: its loads could be moved above the wait.
__device__ __forceinline__ void await_stream() {
#if OPGEN_ARCH >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// The same, once that address is known. ptxas would otherwise move the wait to the kernel's start.
__device__ __forceinline__ void await_stream_after([[maybe_unused]] i64 address) {
#if OPGEN_ARCH >= 900
    asm volatile("{ .reg .pred p; setp.ne.s64 p, %0, -1; @p griddepcontrol.wait; }" ::"l"(address)
                 : "memory");
#endif
}

// Lets the next kernel's blocks start, and wait for this one's end. After await_stream(), no more
// than two kernels overlap.
__device__ __forceinline__ void release_stream() {
#if OPGEN_ARCH >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// The same value, of which the compiler then knows nothing.
template <class Word> __device__ __forceinline__ Word opaque(Word word) {
#if OPGEN_ARCH
    if constexpr (sizeof word == 4)
        asm volatile("" : "+r"(word));
    else
        asm volatile("" : "+l"(word));
#endif
    return word;
}

} // namespace opgen::gpu
