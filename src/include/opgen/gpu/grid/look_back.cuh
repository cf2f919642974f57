// How a block that scans tile after tile learns what came before each. It reads every tile's total
// for itself, so nothing waits for a second store, as it does in the tree. Totals are combined in
// fixed groups, whichever tiles the block gets, so results repeat bit for bit.
#pragma once

#include "tree.cuh"

#include <opgen/gpu/block/fast_path.cuh>

namespace opgen::gpu {

// For one warp. A group is 32 tiles, and each 32 groups are combined apart, which rounds less.
template <class State> struct look_back {
    tree<State> totals; // of which only the leaves are published
    State older, recent;
    u32 groups = 0; // that those two hold

    // Later calls are for later tiles.
    template <class Fold>
    __device__ __forceinline__ State state_before(const Fold &fold, u32 tile) {
        const look_back start = *this;
        return by_fast_path(fold, [&](const auto &own) {
            older = start.older, recent = start.recent, groups = start.groups;
            return advance_to(own, tile);
        });
    }

  private:
    template <class Fold> __device__ __forceinline__ State advance_to(const Fold &fold, u32 tile) {
        constexpr int window = tuning::groups_at_once<sizeof(State)>;
        for (;;) {
            typename tree<State>::poll_result seen[window];
            OPGEN_UNROLL
            for (int ahead = 0; ahead < window; ahead++) {
                const u32 other = (groups + ahead) * warp_size + lane_id();
                seen[ahead] = totals.poll(totals.words_of(0, smaller(other, tile)));
            }
            OPGEN_UNROLL
            for (int ahead = 0; ahead < window; ahead++) {
                const bool is_earlier = groups * warp_size + lane_id() < tile;
                if (__any_sync(~0U, is_earlier && !seen[ahead].is_ready))
                    break;
                const State state = is_earlier ? seen[ahead].packed.state() : fold.identity();
                const State more = fold.combine(recent, warp_reduce(fold, state));
                if (groups == tile / warp_size)
                    return fold.combine(older, more);
                pass_group(fold, more);
            }
        }
    }

    template <class Fold> __device__ __forceinline__ void pass_group(const Fold &fold, State more) {
        const bool is_full = ++groups % warp_size == 0;
        older = is_full ? fold.combine(older, more) : older;
        recent = is_full ? fold.identity() : more;
    }
};

} // namespace opgen::gpu
