// A block's own copies of a SCATTER's target, in shared memory. Each lane uses its own copy where
// there is room, so that a warp's updates share neither an address nor a bank.
#pragma once

#include "lanes.cuh"

#include <opgen/kernel/scatter.hpp>

namespace opgen::gpu {

// An accumulator for a combine that may have no identity.
template <class State> struct maybe {
    State value = {};
    bool is_set = false;

    template <class Fold> __device__ __forceinline__ void add(const Fold &fold, State more) {
        value = is_set ? fold.combine(value, more) : more;
        is_set = true;
    }
};

template <class Op> class shared_bins {
    using state = typename Op::opgen_state;
    using builtin = typename Op::opgen_builtin;
    // Any other combine has no identity to start from, so each of its bins has a mark.
    static constexpr bool is_marked = std::is_same_v<builtin, opgen::builtin::none>;
    enum mark : u32 { empty, claimed, filled };
    // Shared memory adds 32 bits in one instruction, and 64 only by a loop of swaps. The copies
    // hold low halves, and carry into one set of high halves.
    static constexpr bool is_halved = std::is_same_v<builtin, opgen::builtin::add> &&
                                      std::is_integral_v<state> && sizeof(state) == 8;
    using cell = std::conditional_t<is_halved, u32, bits_t<state>>;

  public:
    const scatterer<Op> to;
    const int copies;

    static constexpr opgen_bin_bytes bytes() {
        return {is_marked ? 2 * largest_of({sizeof(cell), 4}) : sizeof(cell), is_halved ? 4 : 0};
    }

    __device__ __forceinline__ shared_bins(const scatterer<Op> &to, int copies, int start = 0)
        : to(to), copies(copies), start(start), size(int(to.target.size)),
          own_copy(lane_id() & (copies - 1)),
          own_start(wrapped(u32(__cvta_generic_to_shared(cells() + own_copy)))) {}

    __device__ __forceinline__ void clear() const {
        for (int at = int(threadIdx.x); at < size * copies; at += OPGEN_THREADS) {
            cells()[at] = blank();
            if (is_marked || (is_halved && at < size))
                extras()[at] = 0;
        }
        __syncthreads();
    }

    __device__ __forceinline__ void update(int bin, state value) const {
        cell *target = static_cast<cell *>(
            __cvta_shared_to_generic(own_start + bin * (copies * u32(sizeof(cell)))));
        if constexpr (is_marked) {
            update_marked(bin, target, value);
        } else if constexpr (is_halved) {
            const u32 low = u32(value), carry = atomicAdd(target, low) + low < low;
            if (const u32 high = u32(u64(value) >> 32) + carry)
                atomicAdd(extras() + bin, high);
        } else {
            to.template update_at<state>(target, value);
        }
    }

    __device__ __forceinline__ void flush() const {
        __syncthreads();
        for (int bin = int(threadIdx.x); bin < size; bin += OPGEN_THREADS) {
            maybe<state> total;
            if constexpr (is_halved)
                if (extras()[bin])
                    total.add(to, state(u64(extras()[bin]) << 32));
            for (int turn = 0; turn < copies; turn++) {
                const int at = bin * copies + ((turn + own_copy) & (copies - 1));
                if (is_marked ? extras()[at] == filled : cells()[at] != blank())
                    total.add(to, decode<state>(cells()[at]));
            }
            if (total.is_set)
                to.update(bin, total.value);
        }
    }

  private:
    int start, size, own_copy;
    u32 own_start; // hidden from the compiler, which would work it out again for every update

    __device__ __forceinline__ cell *cells() const {
        return reinterpret_cast<cell *>(shared_memory() + start);
    }

    // The marks, or the high halves.
    __device__ __forceinline__ u32 *extras() const {
        return reinterpret_cast<u32 *>(cells()) + size * copies * (sizeof(cell) > 4 ? 2 : 1);
    }

    static __device__ __forceinline__ cell blank() {
        if constexpr (is_marked)
            return 0;
        else
            return cell(encode<state>(builtin::template identity<state>()));
    }

    // Whoever finds a bin still being filled goes to the target, rather than wait.
    __device__ __forceinline__ void update_marked(int bin, cell *target, state value) const {
        const int at = bin * copies + own_copy;
        const u32 seen = atomicCAS(extras() + at, empty, claimed);
        __threadfence_block();
        if (seen == claimed)
            return to.update(bin, value);
        if (seen == filled)
            return to.template update_at<state>(target, value);
        compare_and_swap(target, blank(), encode<state>(value));
        __threadfence_block();
        atomicExch(extras() + at, filled);
    }
};

} // namespace opgen::gpu
