// A block's packs of contiguous inputs, which wait in shared memory until they are wanted.
#pragma once

#include "barriers.cuh"
#include "policies.cuh"
#include "transfers.cuh"

namespace opgen::gpu {

template <class Member, int Width, int Count, bool = is_array<Member>> struct waiting_packs {
    template <class Policy>
    __device__ __forceinline__ void fill(int, const Policy &, const Member &) {}
    __device__ __forceinline__ void fill_all(barrier &, const Member &) {}
};

template <class Member, int Width, int Count> struct waiting_packs<Member, Width, Count, true> {
    alignas(16) pack<typename traits<Member>::stored, Width> packs[Count];

    __device__ __forceinline__ void fill(int slot, const whole_policy &, const Member &from) {
        start_copy(packs + slot, from.data);
    }
    __device__ __forceinline__ void fill(int slot, const edge_policy &policy, const Member &from) {
        packs[slot] = policy.load<Width>(from);
    }
    __device__ __forceinline__ void fill_all(barrier &filled, const Member &from) {
        filled.start_bulk_copy(packs, from.data, sizeof packs);
    }
};

template <class Inputs, int Width, int Count> struct waiting_tile;

template <class... Member, int Width, int Count>
struct waiting_tile<group<Member...>, Width, Count> : waiting_packs<Member, Width, Count>... {
    // `first` is the tile's first element.
    template <class Policy, class Group>
    __device__ __forceinline__ void fill([[maybe_unused]] int index,
                                         [[maybe_unused]] const Policy &policy,
                                         [[maybe_unused]] const Group &first) {
        (waiting_packs<Member, Width, Count>::fill(index, policy,
                                                   moved(member<Member>(first), index * Width)),
         ...);
    }

    // For one thread, with every array aligned to 16 bytes.
    template <class Group>
    __device__ __forceinline__ void fill_all([[maybe_unused]] barrier &filled,
                                             [[maybe_unused]] const Group &first) {
        (waiting_packs<Member, Width, Count>::fill_all(filled, member<Member>(first)), ...);
    }

    template <class Group>
    __device__ __forceinline__ fragment<group<Member...>, Width> get(int index,
                                                                     const Group &first) const {
        fragment<group<Member...>, Width> packs;
        packs.load(policy{{}, *this, index}, moved(first, index * Width));
        return packs;
    }

    template <class Group>
    __device__ __forceinline__ fragment<group<Member...>, 1> element(int index,
                                                                     const Group &first) const {
        fragment<group<Member...>, 1> one;
        one.load(whole_policy(), group<Member...>{here(member<Member>(first), index)...});
        return one;
    }

  private:
    template <class Which> __device__ __forceinline__ Which here(Which first, int index) const {
        if constexpr (is_array<Which>)
            first.data =
                (decltype(first.data))member<waiting_packs<Which, Width, Count>>(*this).packs;
        return moved(first, index);
    }

    struct policy : whole_policy {
        const waiting_tile &tile;
        int slot;

        template <int, class Which> __device__ __forceinline__ auto load(const Which &) const {
            return member<waiting_packs<Which, Width, Count>>(tile).packs[slot];
        }
    };
};

} // namespace opgen::gpu
