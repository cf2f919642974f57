// Loads that a thread does not wait for: copies to shared memory, and hints to the cache.
#pragma once

#include <opgen/gpu/machine.cuh>
#include <opgen/kernel/axes.hpp>

namespace opgen::gpu {

// Copies one pack from global to shared memory. Where the GPU can, that needs no register and waits
// for nothing until await_copies(), so a whole tile is in flight at once.
template <class Pack> __device__ __forceinline__ void start_copy(Pack *to, const void *from) {
#if OPGEN_ARCH >= 800
    const u32 address = shared_address(to);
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

// The first 1 to 16 bytes of an aligned 16. The rest of those in shared memory may change too.
__device__ __forceinline__ void start_partial_copy(char *to, const char *from, int bytes) {
#if OPGEN_ARCH >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
                 "l"(from), "r"(bytes)
                 : "memory");
#else
    if (bytes == sizeof(uint4))
        return start_copy(reinterpret_cast<uint4 *>(to), from);
    OPGEN_NO_UNROLL
    for (int at = 0; at < bytes; at++)
        to[at] = from[at];
#endif
}

__device__ __forceinline__ void await_copies() {
#if OPGEN_ARCH >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// The aligned chunks that start among so many bytes, less the last if it is cut short.
__device__ __forceinline__ void prefetch_bytes([[maybe_unused]] const void *from,
                                               [[maybe_unused]] int bytes) {
#if OPGEN_ARCH >= 900
    if (bytes >= 16)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(uintptr_t(from) / 16 * 16),
                     "r"(bytes & -16));
#endif
}

template <int Count, class Member>
__device__ __forceinline__ void prefetch_run([[maybe_unused]] const Member &at) {
#if OPGEN_ARCH >= 900
    if constexpr (is_array<Member>)
        if (uintptr_t(at.data) % 16 == 0)
            asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(at.data),
                         "n"(Count * traits<Member>::size));
#endif
}

// So many elements of each array, which are contiguous.
template <int Count, class... Member>
__device__ __forceinline__ void prefetch_runs([[maybe_unused]] const group<Member...> &at) {
    (prefetch_run<Count>(member<Member>(at)), ...);
}

__device__ __forceinline__ void prefetch_line(const void *within) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(within));
}

// An element for each lane of a warp, as if they were contiguous. A wrong guess cannot fault.
template <class Member> __device__ __forceinline__ void prefetch_row([[maybe_unused]] Member at) {
    if constexpr (is_array<Member>) {
        OPGEN_UNROLL
        for (int k = 0; k < warp_size; k += per_line<Member>)
            prefetch_line(at.data + k);
    }
}

} // namespace opgen::gpu
