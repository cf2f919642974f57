// Reductions and scans among the threads that differ along some axes of a tile: by shuffles, then
// through shared memory, and then across the cluster. Which of those joins two neighbours never
// changes the tree, so a row's result does not depend on what else its block holds.
#pragma once

#include "tile.cuh"

#include <opgen/gpu/block/totals.cuh>
#include <opgen/gpu/memory/barriers.cuh>

namespace opgen::gpu {

// The thread groups that lie along those axes. A tile has `items` of them.
template <class Tile, int Axes> struct tile_group {
    template <int A> using axis = tile_axis<Tile, A>;
    template <int A> static constexpr int threads = Axes >> A & 1 ? axis<A>::threads : 1;

    // So many neighbours share a warp, at distances that are powers of two.
    template <int A, int Spacing = axis<A>::thread_spacing>
    static constexpr int lanes = threads_in<Tile> % warp_size != 0 || warp_size % Spacing != 0
                                     ? 1
                                     : smaller(threads<A> & -threads<A>, warp_size / Spacing);
    template <int A> static constexpr int parts_along = threads<A> / lanes<A>;
    template <int A> static constexpr int items_along = axis<A>::threads / threads<A>;

    static constexpr int parts = parts_along<0> * parts_along<1> * parts_along<2>;
    static constexpr int items = items_along<0> * items_along<1> * items_along<2>;

    static constexpr int size = threads<0> * threads<1> * threads<2>;

    static __device__ __forceinline__ int rank() {
        return rank_along<0>() + threads<0> * (rank_along<1>() + threads<1> * rank_along<2>());
    }
    static __device__ __forceinline__ int part() {
        return part_along<0>() +
               parts_along<0> * (part_along<1>() + parts_along<1> * part_along<2>());
    }
    static __device__ __forceinline__ int item() {
        return item_along<0>() +
               items_along<0> * (item_along<1>() + items_along<1> * item_along<2>());
    }
    static __device__ __forceinline__ bool is_last_lane() {
        return lane<0>() == lanes<0> - 1 && lane<1>() == lanes<1> - 1 && lane<2>() == lanes<2> - 1;
    }
    template <int A> static __device__ __forceinline__ int lane() {
        return int(u32(axis<A>::thread()) % lanes<A>);
    }

  private:
    template <int A> static __device__ __forceinline__ int rank_along() {
        return threads<A> > 1 ? axis<A>::thread() : 0;
    }
    template <int A> static __device__ __forceinline__ int part_along() {
        return parts_along<A> > 1 ? int(u32(axis<A>::thread()) / lanes<A>) : 0;
    }
    template <int A> static __device__ __forceinline__ int item_along() {
        return items_along<A> > 1 ? axis<A>::thread() : 0;
    }
};

// Whether it is a round of a search, whose state has `over_warp`.
template <class Fold, class = void> constexpr bool folds_warps = false;
template <class Fold>
constexpr bool folds_warps<Fold, std::enable_if_t<Fold::repeats>> = has_over_warp<
    std::remove_reference_t<decltype(Fold::part_of(std::declval<typename Fold::state &>()))>>;

// Whose states a reduction takes in, and who gets the total: each block for itself, all of a
// cluster's blocks, or only the first of those, which takes far fewer messages.
enum class scope { block, cluster, first_of_cluster };

// All of a cluster's threads must make the same calls.
template <class Tile> class exchange {
    static constexpr int blocks = blocks_in_cluster<Tile>;
    static constexpr int most_bytes = 8 << 10; // of one turn
    static constexpr int few_reads = 16;       // each thread makes those, and spares a barrier

    // Two buffers take turns, so one barrier is enough for each.
    u32 local_turns = 0, remote_turns = 0;

  public:
    __device__ __forceinline__ exchange() {
        if constexpr (blocks > 1)
            open_cluster(arrivals());
    }

    // Before the first call. It is apart from the opening, so that loads can start in between.
    __device__ __forceinline__ void await_opening() const {
        if constexpr (blocks > 1)
            await_open_cluster();
    }

    static __device__ __forceinline__ bool is_in_first_block() { return block() == 0; }

    // Gives every thread its group's total of each state.
    template <int Axes, scope Scope, class Fold, class State, int Count>
    __device__ __forceinline__ void reduce(const Fold &fold, State (&own)[Count]) {
        using group = tile_group<Tile, Axes>;
        constexpr int senders = Scope == scope::block ? 1 : blocks;
        static_for<Count>([&](int k) {
            own[k] = over_lanes<group, 2>(
                fold, over_lanes<group, 1>(fold, over_lanes<group, 0>(fold, own[k])));
        });
        if constexpr (group::parts * senders > 1) {
            constexpr int each = largest_of({group::parts, senders}) * group::items;
            constexpr int at_once =
                smaller(Count, largest_of({1, most_bytes / each / int(sizeof(words<State>))}));
            static_for<Count, at_once>([&](int first) {
                over_parts<group, Scope, at_once>(fold, own + first, Count - first);
            });
        }
    }

    // Whether it holds for any thread that takes part in this one's reductions. The threads of one
    // group must agree, and so do the blocks of a cluster.
    template <int Axes> static __device__ __forceinline__ bool any(bool holds) {
        using group = tile_group<Tile, Axes>;
        if constexpr (group::items == 1 || group::size * blocks == 1)
            return holds;
        else if constexpr (group::parts * blocks == 1)
            return __any_sync(~0U, holds);
        else
            return __syncthreads_or(holds);
    }

    // `reduce` for rows of so many runs, whose steps are spread over threads. It combines those in
    // the order that one thread would.
    template <class Fold, class State, int Count>
    __device__ __forceinline__ void reduce_spread(const Fold &fold, State (&own)[Count], int runs) {
        using axis = tile_axis<Tile, 0>;
        constexpr int lanes = axis::threads / Tile::spread, all = threads_in<Tile>;
        auto *steps = local_buffer<State, Count * all>();
        static_for<Count>([&](int k) { steps[k * all + threadIdx.x] = words<State>::of(own[k]); });
        __syncthreads();
        const int lane = int(threadIdx.x % lanes);
        steps += threadIdx.x - axis::thread() + lane;
        static_for<Count>([&](int k) {
            static_for<axis::threads, lanes>([&](int first) {
                const State more = steps[k * all + first].state();
                own[k] = first == 0            ? more
                         : first + lane < runs ? fold.combine(own[k], more)
                                               : own[k];
            });
            own[k] = over_lanes<tile_group<Tile, 1>, 0, lanes>(fold, own[k]);
        });
    }

    // Replaces each state by all that precedes it along axis A, from `carried` on. That then takes
    // in the whole tile.
    template <int A, class Fold, class State, int Count>
    __device__ __forceinline__ void scan(const Fold &fold, State (&own)[Count],
                                         State (&carried)[Count]) {
        using group = tile_group<Tile, 1 << A>;
        State whole[Count];
        static_for<Count>([&](int k) { whole[k] = scan_lanes<group, A>(fold, own[k]); });
        if constexpr (group::parts * blocks > 1) {
            const auto *parts = publish<group, Count>(whole, Count);
            scan_parts<group, group::parts>(fold, parts, group::part(), own, whole);
        }
        if constexpr (blocks > 1) {
            auto *received = remote_buffer<State, blocks * Count * group::items>();
            static_for<Count>([&](int k) {
                OPGEN_NO_UNROLL
                for (int to = group::rank(); to < blocks; to += group::size)
                    send(to, received + (block() * Count + k) * group::items + group::item(),
                         whole[k]);
            });
            await_sent(blocks * Count * group::items * sizeof(words<State>));
            scan_parts<group, blocks>(fold, received, block(), own, whole);
        }
        static_for<Count>([&](int k) {
            own[k] = fold.combine(carried[k], own[k]);
            carried[k] = fold.combine(carried[k], whole[k]);
        });
    }

  private:
    static __device__ __forceinline__ int block() { return int(blockIdx.x % blocks); }

    // ---- Within a warp ----

    template <class Group, int A, int Lanes = Group::template lanes<A>, class Fold, class State>
    static __device__ __forceinline__ State over_lanes(const Fold &fold, State state) {
        if constexpr (Lanes == warp_size && folds_warps<Fold>)
            return fold.part_of(state) = fold.part_of(state).over_warp(), state;
        OPGEN_UNROLL
        for (int distance = 1; distance < Lanes; distance *= 2) {
            const State other = from_partner(state, distance * tile_axis<Tile, A>::thread_spacing);
            const bool is_later =
                !Fold::commutes_exactly && tile_axis<Tile, A>::thread() & distance;
            state = fold.combine(is_later ? other : state, is_later ? state : other);
        }
        return state;
    }

    // Leaves what precedes the lane, and returns the total of them all.
    template <class Group, int A, class Fold, class State>
    static __device__ __forceinline__ State scan_lanes(const Fold &fold, State &state) {
        State whole = state;
        state = fold.identity();
        OPGEN_UNROLL
        for (int distance = 1; distance < Group::template lanes<A>; distance *= 2) {
            const State other = from_partner(whole, distance * tile_axis<Tile, A>::thread_spacing);
            const bool is_later = Group::template lane<A>() & distance;
            state = is_later ? fold.combine(other, state) : state;
            whole = fold.combine(is_later ? other : whole, is_later ? whole : other);
        }
        return whole;
    }

    // ---- Within a block ----

    template <int Bytes, bool IsRemote> static __device__ __forceinline__ char *buffer(u32 turn) {
        __shared__ uint4 both[2][Bytes / sizeof(uint4)];
        return reinterpret_cast<char *>(both[turn % 2]);
    }

    // There are few sizes, so that a kernel's calls share them.
    static constexpr int rounded(int bytes) {
        return bytes <= 512    ? 512
               : bytes <= 2048 ? 2048
                               : int(divide_up(bytes, most_bytes)) * most_bytes;
    }

    template <class State, int Count> __device__ __forceinline__ words<State> *local_buffer() {
        constexpr int bytes = rounded(Count * sizeof(words<State>));
        return reinterpret_cast<words<State> *>(buffer<bytes, false>(local_turns++));
    }

    // Returns them as [part][state][item].
    template <class Group, int Count, class State>
    __device__ __forceinline__ const words<State> *publish(const State *own, int left) {
        auto *all = local_buffer<State, Group::parts * Count * Group::items>();
        static_for<Count>([&](int k) {
            if (Group::is_last_lane())
                all[(Group::part() * Count + k) * Group::items + Group::item()] =
                    words<State>::of(own[k < left ? k : 0]);
        });
        __syncthreads();
        return all;
    }

    template <int Parts, int Totals, class Fold, class State>
    static __device__ __forceinline__ State total_at(const Fold &fold, const words<State> *parts,
                                                     int at) {
        return pairwise<Parts>(fold, [=](int part) { return parts[part * Totals + at].state(); });
    }

    template <class Group, int Parts, int Count, class Fold, class State>
    __device__ __forceinline__ void take_totals(const Fold &fold, const words<State> *parts,
                                                State *own, int left) {
        constexpr int totals = Count * Group::items;
        if constexpr (Parts > 2 && folds_warps<Fold> && Group::template lanes<0> == warp_size) {
            static_for<Count>([&](int k) {
                const int at = lane_id() * totals + k * Group::items + Group::item();
                if (k < left)
                    own[k] = over_lanes<Group, 0>(fold, lane_id() < Parts ? parts[at].state()
                                                                          : fold.identity());
            });
        } else if constexpr (Parts > 1 && Count > 1 && Count * Parts > few_reads) {
            auto *found = local_buffer<State, totals>();
            OPGEN_NO_UNROLL
            for (int at = threadIdx.x; at < totals; at += threads_in<Tile>)
                found[at] = words<State>::of(total_at<Parts, totals>(fold, parts, at));
            __syncthreads();
            take_totals<Group, 1, Count>(fold, found, own, left);
        } else {
            static_for<Count>([&](int k) {
                if (k < left)
                    own[k] = total_at<Parts, totals>(fold, parts, k * Group::items + Group::item());
            });
        }
    }

    template <class Group, scope Scope, int Count, class Fold, class State>
    __device__ __forceinline__ void over_parts(const Fold &fold, State *own, int left) {
        constexpr int totals = Count * Group::items;
        const words<State> *parts = publish<Group, Count>(own, left);
        if constexpr (Scope == scope::block || blocks == 1) {
            take_totals<Group, Group::parts, Count>(fold, parts, own, left);
        } else {
            constexpr int receivers = Scope == scope::cluster ? blocks : 1;
            auto *received = remote_buffer<State, blocks * totals>();
            OPGEN_NO_UNROLL
            for (u32 at = threadIdx.x; at < receivers * totals; at += threads_in<Tile>)
                send(at / totals, received + block() * totals + at % totals,
                     total_at<Group::parts, totals>(fold, parts, at % totals));
            if (Scope == scope::first_of_cluster && !is_in_first_block())
                return await_sent(sizeof(u32));
            await_sent(blocks * totals * sizeof(words<State>));
            if constexpr (Scope == scope::first_of_cluster)
                acknowledge();
            take_totals<Group, blocks, Count>(fold, received, own, left);
        }
    }

    template <class Group, int Parts, class Fold, class State, int Count>
    static __device__ __forceinline__ void scan_parts(const Fold &fold, const words<State> *parts,
                                                      int own_part, State (&own)[Count],
                                                      State (&whole)[Count]) {
        static_for<Count>([&](int k) {
            const words<State> *column = parts + k * Group::items + Group::item();
            State before = fold.identity();
            whole[k] = column->state();
            static_for<Parts - 1>([&](int part) {
                before = part + 1 == own_part ? whole[k] : before;
                whole[k] =
                    fold.combine(whole[k], column[(part + 1) * Count * Group::items].state());
            });
            own[k] = fold.combine(before, own[k]);
        });
    }

    // ---- Across a cluster. Each block writes straight into the others' shared memory. ----

    static __device__ __forceinline__ barrier *arrivals() {
        __shared__ barrier both[2];
        return both;
    }

    template <class State, int Count>
    __device__ __forceinline__ words<State> *remote_buffer() const {
        constexpr int bytes = rounded(Count * sizeof(words<State>));
        return reinterpret_cast<words<State> *>(buffer<bytes, true>(remote_turns));
    }

    template <class State>
    __device__ __forceinline__ void send(int to, const words<State> *place,
                                         const State &state) const {
        arrivals()[remote_turns % 2].send(to, place, words<State>::of(state).word);
    }

    // The turn that has just ended. It keeps a block from running two turns ahead of another.
    __device__ __forceinline__ void acknowledge() const {
        __shared__ u32 token[2];
        const u32 turn = (remote_turns - 1) % 2;
        OPGEN_NO_UNROLL
        for (int to = 1 + threadIdx.x; to < blocks; to += threads_in<Tile>)
            arrivals()[turn].send(to, token + turn, words<u32>().word);
    }

    __device__ __forceinline__ void await_sent(u32 bytes) {
        barrier &own = arrivals()[remote_turns % 2];
        if (threadIdx.x == 0)
            own.arrive_expecting(bytes);
        own.await(remote_turns++ / 2);
    }
};

} // namespace opgen::gpu
