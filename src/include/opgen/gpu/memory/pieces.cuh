// A piece of a row, copied to shared memory so that it starts on a pack, wherever it came from.
#pragma once

#include "sites.cuh"
#include "transfers.cuh"

namespace opgen::gpu {

// ptxas would sooner work a shared address out again, in ten instructions, than keep it.
template <class X> __device__ __forceinline__ X *kept_in_a_register(X *shared) {
    return in_shared_memory<X>(__shfl_sync(~0U, shared_address(shared), lane_id()));
}

// One thread's part in that, as a member of a team within a warp. A contiguous piece arrives in the
// aligned chunks that hold it, and needs room for one more.
struct piece_copy {
    static constexpr int chunk = sizeof(uint4);
    int member, team;

    // await_copies() and __syncwarp() must follow.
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

    // Moves such a piece to the start of its room. For the whole warp, before __syncwarp().
    template <class Bits>
    __device__ __forceinline__ void realign(Bits *to, const Bits *from, int count) const {
        constexpr int width = chunk / sizeof(Bits);
        const int offset = int(u32(uintptr_t(from)) % chunk / sizeof(Bits));
        pack<Bits, width> both[2] = {};
        const auto load_both = [&](int at) {
            if (at < count)
                both[0] = both[0].load(to + at), both[1] = both[1].load(to + at + width);
        };
        load_both(member * width);
        OPGEN_NO_UNROLL
        for (int first = 0; first < count; first += team * width) {
            const int at = first + member * width;
            const auto moved = shifted(both, offset);
            load_both(at + team * width);
            __syncwarp();
            if (at < count)
                moved.store(to + at);
        }
    }

  private:
    __device__ __forceinline__ void start_chunks(char *to, const char *from, int bytes) const {
        const int offset = int(u32(uintptr_t(from)) % chunk), step = team * chunk;
        int left = offset + bytes - member * chunk;
        to += member * chunk;
        from += member * chunk - offset;
        u32 at = 0;
        OPGEN_NO_UNROLL
        for (; left >= 3 * step + chunk; left -= 4 * step) {
            OPGEN_UNROLL
            for (int k = 0; k < 4; k++, at += step)
                start_copy(reinterpret_cast<uint4 *>(to + at), from + at);
        }
        OPGEN_NO_UNROLL
        for (; left > 0; left -= step, at += step)
            start_partial_copy(to + at, from + at, smaller(left, chunk));
    }
};

// A pack of such a piece that starts `offset` elements past an aligned one.
struct shifted_site : whole_site {
    int offset;

    template <int Width, class Member>
    __device__ __forceinline__ auto load(const Member &at) const {
        using S = typename traits<Member>::stored;
        if constexpr (sizeof(pack<S, Width>) >= 4)
            return load_shifted<S, Width>(at.data, offset);
        else
            return gather<S, Width>(at.data, 1, ~0U);
    }
};

} // namespace opgen::gpu
