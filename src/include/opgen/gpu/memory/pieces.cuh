// A piece of a row, copied to shared memory, where it starts as far into a chunk as it did.
#pragma once

#include "policies.cuh"
#include "transfers.cuh"

namespace opgen::gpu {

// ptxas would sooner work a number out again, in ten instructions, than keep it.
__device__ __forceinline__ u32 kept_in_a_register(u32 number) {
    return __shfl_sync(~0U, number, lane_id());
}

template <class X> __device__ __forceinline__ X *kept_in_a_register(X *shared) {
    return in_shared_memory<X>(kept_in_a_register(shared_address(shared)));
}

template <class... Member>
__device__ __forceinline__ group<Member...> pinned([[maybe_unused]] const group<Member...> &at) {
    return {Member{kept_in_a_register(member<Member>(at).data)}...};
}

// One thread's part in that, by its rank in a thread group within a warp. A contiguous piece
// arrives in the aligned chunks that hold it, so its buffer has one to spare.
struct piece_copy {
    static constexpr int chunk = sizeof(uint4);
    int rank, group_size;

    template <class Bits>
    static __device__ __forceinline__ Bits *place_in(Bits *buffer, const Bits *from) {
        return kept_in_a_register(buffer + u32(uintptr_t(from)) % chunk / sizeof(Bits));
    }

    // To such a place. await_copies() and __syncwarp() must follow.
    template <class Bits>
    __device__ __forceinline__ void start(Bits *to, const Bits *from, int count, bool is_contiguous,
                                          i64 step) const {
        if (is_contiguous)
            return start_chunks(reinterpret_cast<char *>(to), reinterpret_cast<const char *>(from),
                                count * int(sizeof(Bits)));
        OPGEN_NO_UNROLL
        for (int at = rank; at < count; at += group_size)
            to[at] = from[at * step];
    }

  private:
    __device__ __forceinline__ void start_chunks(char *to, const char *from, int bytes) const {
        const int offset = int(u32(uintptr_t(from)) % chunk), step = group_size * chunk;
        int left = offset + bytes - rank * chunk;
        to += rank * chunk - offset;
        from += rank * chunk - offset;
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

// A pack of such a piece that may straddle two aligned ones. It starts `head` elements, and some
// packs, from where the piece does.
template <class Group> struct shifted_policy : whole_policy {
    const Group &origin; // of the piece, in global memory
    int head;

    template <int Width, class Member>
    __device__ __forceinline__ auto load(const Member &at) const {
        using S = typename traits<Member>::stored;
        if constexpr (Width > 1 && sizeof(pack<S, Width>) >= 4)
            return load_shifted<S, Width>(at.data,
                                          misalignment<Width>(moved(member<Member>(origin), head)));
        else
            return gather<S, Width>(at.data, 1, ~0U);
    }
};

// The aligned packs among a piece's elements, which leave some at each end.
template <int Width> struct packs_between {
    int head, end, count;

    // Of a piece that starts so many elements into a pack.
    __device__ __forceinline__ packs_between(int misalignment, int count)
        : head(smaller(-misalignment & (Width - 1), count)),
          end(count - ((count - head) & (Width - 1))), count(count) {}

    template <class Visit>
    __device__ __forceinline__ void visit_the_rest(int rank, int group_size, Visit visit) const {
        OPGEN_NO_UNROLL
        for (int k = rank; Width > 1 && k < head + count - end; k += group_size)
            visit(k < head ? k : end - head + k);
    }
};

} // namespace opgen::gpu
