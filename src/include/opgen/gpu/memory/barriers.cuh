// Barriers in shared memory, for warps that have different jobs. They need sm_90.
#pragma once

#include <opgen/gpu/machine.cuh>

namespace opgen::gpu {

// A round ends once `arrivals` threads have arrived and its copies are done. Then the next begins.
struct barrier {
    u64 state;

    __device__ __forceinline__ void start_for_threads(int arrivals) {
        asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals)
                     : "memory");
    }

    // And for bulk copies.
    __device__ __forceinline__ void start(int arrivals) {
        start_for_threads(arrivals);
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    }

    __device__ __forceinline__ void arrive() {
        asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
    }

    // The round then also waits for so many bytes.
    __device__ __forceinline__ void arrive_expecting(u32 bytes) {
        asm volatile(
            "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(this)),
            "r"(bytes)
            : "memory");
    }

    // Writes to that place in another block of the cluster, and tells this barrier's twin there.
    template <class Place, int Count>
    __device__ __forceinline__ void send(u32 block, const Place *place, const u32 (&words)[Count]) {
        u32 to, twin;
        asm("mapa.shared::cluster.u32 %0, %1, %2;"
            : "=r"(to)
            : "r"(shared_address(place)), "r"(block));
        asm("mapa.shared::cluster.u32 %0, %1, %2;"
            : "=r"(twin)
            : "r"(shared_address(this)), "r"(block));
        constexpr int width = alignof(Place) >= 16 && Count % 4 == 0 ? 4 : 1;
        OPGEN_UNROLL
        for (int at = 0; at < Count; at += width)
            if constexpr (width == 4)
                asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 "
                             "[%0], {%1, %2, %3, %4}, [%5];" ::"r"(to + 4 * at),
                             "r"(words[at]), "r"(words[at + 1]), "r"(words[at + 2]),
                             "r"(words[at + 3]), "r"(twin)
                             : "memory");
            else
                asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 "
                             "[%0], %1, [%2];" ::"r"(to + 4 * at),
                             "r"(words[at]), "r"(twin)
                             : "memory");
    }

    __device__ __forceinline__ void await(u32 round) {
        for (u32 has_ended = 0; !has_ended;)
            asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; "
                         "selp.u32 %0, 1, 0, p; }"
                         : "=r"(has_ended)
                         : "r"(shared_address(this)), "r"(round & 1)
                         : "memory");
    }

    // From global to shared memory. Both addresses and the size are multiples of 16.
    __device__ __forceinline__ void start_bulk_copy(void *to, const void *from, u32 bytes) {
        asm volatile("mbarrier.expect_tx.shared.b64 [%0], %1;" ::"r"(shared_address(this)),
                     "r"(bytes)
                     : "memory");
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                     "[%0], [%1], %2, [%3];" ::"r"(shared_address(to)),
                     "l"(from), "r"(bytes), "r"(shared_address(this))
                     : "memory");
    }
};

// Starts two barriers to which a cluster's other blocks may send, once they have waited for that.
__device__ __forceinline__ void open_cluster([[maybe_unused]] barrier *both) {
#if OPGEN_ARCH >= 900
    if (threadIdx.x == 0) {
        both[0].start_for_threads(1);
        both[1].start_for_threads(1);
        asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    __syncwarp();
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
#endif
}

__device__ __forceinline__ void await_open_cluster() {
#if OPGEN_ARCH >= 900
    asm volatile("barrier.cluster.wait;" ::: "memory");
#endif
}

// For all of a cluster's threads, and their reads and writes.
__device__ __forceinline__ void await_cluster() {
#if OPGEN_ARCH >= 900
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
#endif
}

} // namespace opgen::gpu
