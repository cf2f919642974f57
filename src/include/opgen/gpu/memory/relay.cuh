// Structs that a warp moves together. Alone, a lane touches part of a sector with each access, and
// a map of 28-byte structs runs at a third of a copy's speed. So the warp moves whole chunks, and
// each lane finds its struct in shared memory.
#pragma once

#include <opgen/gpu/machine.cuh>
#include <opgen/kernel/fragment.hpp>

namespace opgen::gpu {

template <class S> class relay {
    using element = pack<S, 1>;
    using words = typename element::words;
    static constexpr int size = sizeof(element), chunk = sizeof(uint4);
    static constexpr int chunks = warp_size * size / chunk, rounds = (size + chunk - 1) / chunk;
    // Structs that are an odd number of chunks apart share no banks.
    static constexpr bool is_padded = size % (2 * chunk) == 0;

    uint4 *const far, *const near; // the warp's structs in global memory, and in shared

  public:
    __device__ __forceinline__ relay(bits_t<S> *own, uint4 *buffer)
        : far(reinterpret_cast<uint4 *>(own - lane_id())), near(buffer) {}

    __device__ __forceinline__ bool is_aligned() const { return uintptr_t(far) % chunk == 0; }

    __device__ __forceinline__ element load() const {
        uint4 loaded[rounds];
        each_chunk([&](int round, int at) { loaded[round] = far[at]; });
        __syncwarp();
        each_chunk([&](int round, int at) { shared_chunk(at) = loaded[round]; });
        __syncwarp();
        return bit_cast<element>(words(own()));
    }

    __device__ __forceinline__ void store(const element &result) const {
        __syncwarp();
        own() = bit_cast<words>(result);
        __syncwarp();
        each_chunk([&](int, int at) { far[at] = shared_chunk(at); });
    }

  private:
    __device__ __forceinline__ words &own() const {
        return *reinterpret_cast<words *>(reinterpret_cast<char *>(near) +
                                          lane_id() * (size + is_padded * chunk));
    }

    __device__ __forceinline__ uint4 &shared_chunk(u32 at) const {
        return near[at + (is_padded ? at / rounds : 0)];
    }

    template <class Visit> static __device__ __forceinline__ void each_chunk(Visit visit) {
        OPGEN_UNROLL
        for (int round = 0; round < rounds; round++)
            if (const int at = round * warp_size + lane_id(); at < chunks)
                visit(round, at);
    }
};

// Where neighbouring lanes have neighbouring elements, of at most `Widest` bytes.
template <int Widest> struct relay_policy : whole_policy {
    const bool has_whole_warps;

    __device__ __forceinline__ explicit relay_policy(bool is_whole) : has_whole_warps(is_whole) {}

    template <int Width, class Member>
    __device__ __forceinline__ auto load(const Member &at) const {
        if constexpr (relays<Member>)
            if (const auto own = relay_of(at); has_whole_warps && own.is_aligned())
                return own.load();
        return whole_policy::load<Width>(at);
    }

    template <class Member, class Pack>
    __device__ __forceinline__ void store(const Member &at, const Pack &packed) const {
        if constexpr (relays<Member>)
            if (const auto own = relay_of(at); has_whole_warps && own.is_aligned())
                return own.store(packed);
        packed.store(at.data);
    }

  private:
    template <class Member>
    static constexpr bool relays = (traits<Member>::size >= tuning::smallest_relayed) &&
                                   (traits<Member>::size <= tuning::largest_relayed);

    static __device__ __forceinline__ uint4 *buffer() {
        constexpr int padded = smaller(Widest + int(sizeof(uint4)), tuning::largest_relayed);
        __shared__ uint4 rooms[warps][warp_size * padded / sizeof(uint4)];
        return rooms[warp_id()];
    }

    template <class Member> static __device__ __forceinline__ auto relay_of(const Member &at) {
        return relay<typename traits<Member>::stored>(at.data, buffer());
    }
};

} // namespace opgen::gpu
