// Arrays that pass through the L2 cache once. If it evicts those first, it keeps what is used
// again, such as a lookup.
#pragma once

#include <opgen/gpu/machine.cuh>
#include <opgen/kernel/arguments.hpp>

namespace opgen::gpu {

// Arrays that fit are treated as usual, and may still be there for the next call.
struct passage {
    bool overflows_cache;

    // The same addresses, whose accesses carry the hint.
    template <class... Member>
    __device__ __forceinline__ group<Member...> through(const group<Member...> &at) const {
        return {hinted(member<Member>(at))...};
    }

  private:
    template <class Member> __device__ __forceinline__ Member hinted(Member at) const {
#if OPGEN_ARCH >= 800
        if constexpr (is_array<Member>) {
            u64 first, usual;
            asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(first));
            asm("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(usual));
            at.data = static_cast<decltype(at.data)>(
                __nv_associate_access_property(at.data, overflows_cache ? first : usual));
        }
#endif
        return at;
    }
};

} // namespace opgen::gpu
