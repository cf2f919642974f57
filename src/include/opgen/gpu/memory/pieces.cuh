// A piece of a row, copied to shared memory so that it starts on a pack, wherever it came from.
#pragma once

#include "sites.cuh"
#include "transfers.cuh"

namespace opgen::gpu {

// A team is a part of a warp, or the whole block.
__device__ __forceinline__ void sync_team(int team) {
    if (team > warp_size)
        __syncthreads();
    else
        __syncwarp();
}

// One thread's part in that. A contiguous piece arrives in the aligned chunks that hold it, and
// needs room for one more.
struct piece_copy {
    static constexpr int chunk = sizeof(uint4);
    int member, team;

    // await_copies() and sync_team() must follow.
    template <class Bits>
    __device__ __forceinline__ void start(Bits *to, const Bits *from, int count, bool is_contiguous,
                                          i64 step) const {
        if (is_contiguous)
            return start_chunks(reinterpret_cast<char *>(to), reinterpret_cast<const char *>(from),
                                count * int(sizeof(Bits)));
        OPGEN_NO_UNROLL
        for (int at = member; at < count; at += team)
            to[at] = from[at * step];
    }

    // Moves such a piece to the start of its room. For the whole block, before sync_team().
    template <class Bits>
    __device__ __forceinline__ void realign(Bits *to, const Bits *from, int count) const {
        constexpr int width = chunk / sizeof(Bits);
        const int offset = int(u32(uintptr_t(from)) % chunk / sizeof(Bits));
        OPGEN_NO_UNROLL
        for (int first = 0; first < count; first += team * width) {
            const int at = first + member * width;
            pack<Bits, width> moved;
            if (at < count)
                moved = load_shifted<Bits, width>(to + at + offset, offset);
            sync_team(team);
            if (at < count)
                moved.store(to + at);
        }
    }

  private:
    __device__ __forceinline__ void start_chunks(char *to, const char *from, int bytes) const {
        const int offset = int(u32(uintptr_t(from)) % chunk), end = offset + bytes;
        int at = member * chunk;
        OPGEN_NO_UNROLL
        for (; at + chunk <= end; at += team * chunk)
            start_copy(reinterpret_cast<uint4 *>(to + at), from - offset + at);
        if (at < end)
            start_partial_copy(to + at, from - offset + at, end - at);
    }
};

// A pack of such a piece that starts `offset` elements past an aligned one.
struct shifted_site : whole_site {
    int offset;

    template <int Width, class Member> __device__ __forceinline__ auto load(const Member &at) const {
        using S = typename traits<Member>::stored;
        if constexpr (sizeof(pack<S, Width>) >= 4)
            return load_shifted<S, Width>(at.data, offset);
        else
            return gather<S, Width>(at.data, 1, ~0U);
    }
};

} // namespace opgen::gpu
