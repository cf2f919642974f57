// From sm_90, one instruction adds to two neighbouring floats, for what one costs. So an update of
// a large target waits to see whether the same element's next one is its neighbour.
#pragma once

#include "router.cuh"

namespace opgen::gpu {

template <class Op> struct pairing_router : router<Op> {
    using typename router<Op>::state;
    using router<Op>::router, router<Op>::to;

    static constexpr bool can_pair =
        OPGEN_ARCH >= 900 && std::is_same_v<typename Op::opgen_builtin, builtin::add> &&
        std::is_same_v<canonical_t<typename scatterer<Op>::stored>, float>;

    __device__ __forceinline__ void offer(i64 index, state value) {
        if (!can_pair || this->bins.copies || to.target.stride != 1)
            this->take_at(index, value);
        else if (waiting.is_set && index == waiting_index + 1 && starts_a_pair(waiting_index))
            add_pair(value);
        else
            hold(index, value);
    }

    __device__ __forceinline__ void release() {
        if (waiting.is_set)
            this->take_at(waiting_index, waiting.value);
        waiting.is_set = false;
    }

  private:
    maybe<state> waiting = {};
    i64 waiting_index = 0;

    __device__ __forceinline__ bool starts_a_pair(i64 index) const {
        return u64(this->hot_index - index) > 1 && uintptr_t(to.target.data + index) % 8 == 0;
    }

    __device__ __forceinline__ void hold(i64 index, state value) {
        release();
        waiting_index = index;
        waiting = {value, true};
    }

    __device__ __forceinline__ void add_pair(state value) {
        if constexpr (can_pair)
            asm volatile("red.global.add.v2.f32 [%0], {%1, %2};" ::"l"(
                             __cvta_generic_to_global(to.target.data + waiting_index)),
                         "f"(float(waiting.value)), "f"(float(value))
                         : "memory");
        this->last_index = waiting_index + 1;
        waiting.is_set = false;
    }
};

} // namespace opgen::gpu
