// ROW, where a row runs along one axis. A team, of at most a warp, copies its stretch of a row to shared
// memory, and makes every pass over that. A thread folds the same positions wherever the row lies.
#pragma once

#include "halves.cuh"
#include "rounds.cuh"

#include <opgen/gpu/memory/pieces.cuh>
#include <opgen/gpu/memory/rows.cuh>
#include <opgen/gpu/team/cluster.cuh>

namespace opgen::gpu {

template <class Op> struct staged_rows {
    using groups = row_groups<Op>;
    using elements = typename groups::elements;
    using along = typename groups::along;
    static constexpr int width = row_width<Op>;

    opgen_row_work shape;
    typename groups::arguments origin;
    strides<along> step;
    bool has_whole_packs; // in all that the last pass finds in global memory
    axes<typename groups::across> kept;

    staged_rows(const opgen_plan &plan, const opgen_row_work &shape)
        : shape(shape), origin(decltype(origin)::bind(plan)),
          step(strides<along>::in(plan.layout->folded.stride[0])), kept(plan.layout->kept) {
        constexpr u32 global = traits<typename groups::columns>::arrays | traits<elements>::written;
        has_whole_packs = (shape.whole & global) == global;
    }
};

// One thread's part in one piece.
template <class Op> struct staged_piece : row_groups<Op> {
    using groups = row_groups<Op>;
    using typename groups::along, typename groups::columns, typename groups::elements;
    using typename groups::totals;
    static constexpr int width = staged_rows<Op>::width;

    const staged_rows<Op> &work;
    const row_round &round;
    const int member, seat, item, part, split;
    const int length; // of the stretch, which at the row's end may be empty
    const i64 begin;
    const elements tile;
    const totals sums; // in shared memory too

    i64 row;
    int count; // of elements; zero if there is no such row
    typename groups::across row_at;
    along at;
    held<joined_t<typename groups::rows, typename groups::constants>, 1> fixed;
    row_results<Op> known = {};

    __device__ __forceinline__ staged_piece(const staged_rows<Op> &work, const row_round &round,
                                            int split)
        : work(work), round(round), member(int(threadIdx.x) & (team() - 1)),
          seat(int(threadIdx.x >> work.shape.log_team)), item(seat & (work.shape.teams.items - 1)),
          part(seat >> work.shape.log_items), split(split), length(find_length()),
          begin(i64(u64(u32(place())) * u32(work.shape.stretch))), tile(in_shared<elements>(0)),
          sums(in_shared<totals>(traits<elements>::bytes_read)) {}

    // Among all the stretches of the row.
    __device__ __forceinline__ int place() const { return split * work.shape.parts + part; }

    __device__ __forceinline__ void stage(u32 group) {
        find_row(group);
        start_copies(tile);
        fixed.load(whole_site(), joined(row_at, part_of<typename groups::constants>::in(work.origin)));
        if (round.pass > 0)
            known = round.results_of<Op>(row);
        await_copies();
        __syncwarp();
        if (group < work.shape.prefetching && member == 0)
            prefetch(part_of<elements>::in(at));
        if (work.shape.unaligned) {
            realign(tile);
            __syncwarp();
        }
    }

    // Returns false if the round has ended.
    template <int Pass = 0> __device__ __forceinline__ bool fold([[maybe_unused]] meeting &others) {
        if constexpr (Pass == groups::last_pass) {
            return true;
        } else {
            if (Pass >= round.pass) {
                const pass_fold<Op, Pass> clauses = {work.shape.n};
                const auto acc = others.total(clauses, own_part<Pass>(clauses));
                if (round.states) {
                    if (member == 0 && part == 0 && count > 0)
                        round.states_of<pass_state<Op, Pass>>(row, work.shape.teams.splits)[split] = acc;
                    return false;
                }
                clauses.finish(acc, known);
            }
            return fold<Pass + 1>(others);
        }
    }

    __device__ __forceinline__ void write_outputs() const {
        if constexpr (traits<typename groups::rows>::written != 0)
            if (member == 0 && place() == 0 && count > 0)
                outputs_at<1>(0, whole_site(), whole_site()).template store<typename groups::rows>(whole_site(), row_at);
        if constexpr (groups::writes_elements)
            write_elements();
    }

    __device__ __forceinline__ void clear_sums() const {
        OPGEN_NO_UNROLL
        for (int e = member; e < length; e += team())
            held<totals, 1>().store(whole_site(), moved(sums, e));
    }

    // The block's items, in order, make one partial row.
    __device__ __forceinline__ void leave_sums(i64 slot) const {
        __syncthreads();
        leave(moved(sums, -item * work.shape.pitch), round.totals_from<Op>(slot * work.shape.n + begin));
    }

  private:
    __device__ __forceinline__ int team() const { return work.shape.teams.team; }

    __device__ __forceinline__ int find_length() const {
        const opgen_row_work &shape = work.shape;
        const int piece = split + 1 < shape.teams.splits ? int(shape.piece) : shape.last_piece;
        return ::max(0, ::min(piece - part * shape.stretch, shape.stretch));
    }

    template <class Group> __device__ __forceinline__ Group in_shared(int bytes_before) const {
        char *start = shared_memory() + work.shape.tile_start + bytes_before * work.shape.room;
        return pinned(moved(laid_out(types<Group>(), start, work.shape.room), seat * work.shape.pitch));
    }

    template <class... Member> static __device__ __forceinline__ group<Member...> pinned([[maybe_unused]] const group<Member...> &at) {
        return {Member{traits<Member>::is_read ? kept_in_a_register(opgen::member<Member>(at).data) : nullptr}...};
    }

    // Left to itself, nvcc adds the stretch's offset to these again for every pack.
    template <class... Member> static __device__ __forceinline__ along settled(const group<Member...> &at) {
        return {Member{in_global_memory<std::remove_pointer_t<decltype(Member::data)>>(wrapped(i64(opgen::member<Member>(at).data)))}...};
    }

    // A team that has no row stands by at its group's first.
    __device__ __forceinline__ void find_row(u32 group) {
        const opgen_row_work &shape = work.shape;
        const bool exists = group + 1 < u32(shape.teams.groups) || item < shape.last_items;
        row = i64(u64(group) * u32(shape.teams.items) + u32(exists ? item : 0));
        count = exists ? length : 0;
        row_at = part_of<typename groups::across>::in(work.origin);
        if (work.kept.rank == 1 && row >> 32 == 0)
            row_at = work.kept.axis[0].stride.move(row_at, u32(row));
        else
            row_at = work.kept.locate(row_at, row);
        at = joined(part_of<elements>::in(row_at), part_of<columns>::in(work.origin));
        at = settled(work.step.move(at, begin));
    }

    template <class Member> static __device__ __forceinline__ bool is_among(u32 arrays) {
        return traits<Member>::is_read && arrays >> traits<Member>::column & 1;
    }

    template <class... Member> __device__ __forceinline__ void start_copies(const group<Member...> &to) const {
        const piece_copy copy = {member, team()};
        ((traits<Member>::is_read && count > 0
              ? copy.start(opgen::member<Member>(to).data, opgen::member<Member>(at).data, count,
                           is_among<Member>(work.shape.contiguous), work.step.template of<Member>())
              : void()),
         ...);
    }

    // What a later block will want arrives while this one computes.
    template <class... Member> __device__ __forceinline__ void prefetch(const group<Member...> &own) const {
        ((is_among<Member>(work.shape.contiguous)
              ? prefetch_bytes(opgen::member<Member>(own).data + work.shape.ahead * work.kept.axis[0].stride.template of<Member>(),
                               count * traits<Member>::size)
              : void()),
         ...);
    }

    template <class... Member> __device__ __forceinline__ void realign(const group<Member...> &to) const {
        const piece_copy copy = {member, team()};
        ((is_among<Member>(work.shape.unaligned)
              ? copy.realign(opgen::member<Member>(to).data, opgen::member<Member>(at).data, work.shape.stretch)
              : void()),
         ...);
    }

    // Whatever the strides and addresses in global memory.
    template <int Width = width> __device__ __forceinline__ auto any_site([[maybe_unused]] int e) const {
        if constexpr (Width == 1)
            return whole_site();
        else
            return row_site<along>{work.step, (1U << width) - 1, e >= width && e + 2 * width <= count};
    }

    template <class Site> __device__ __forceinline__ along global_at(const Site &, int e) const {
        return work.step.move(at, e);
    }
    struct contiguous_site : whole_site {};
    __device__ __forceinline__ along global_at(const contiguous_site &, int e) const {
        return moved(at, u32(e));
    }

    // `Width` elements from the stretch's `e`-th.
    template <int Width, class Shared, class Global>
    __device__ __forceinline__ auto load(int e, const Shared &in_tile, const Global &in_global) const {
        row_values<Op, Width, 1> values;
        values.adopt(fixed);
        values.template load<elements>(in_tile, moved(tile, e));
        values.template load<columns>(in_global, global_at(in_global, e));
        return values;
    }

    template <int Pass, int Width>
    __device__ __forceinline__ auto run(row_values<Op, Width, 1> &values, int e, bool *has_missed = nullptr) const {
        // What is known to be a multiple of four lets the lanes share their random blocks.
        const i64 i = begin + e, n = work.shape.n, low_bits = smaller(Width, 4) - 1;
        if (Op::opgen_draws && Width > 1 && ((i | n) & low_bits) == 0)
            return values.template run_along<Pass>({i & ~low_bits, n & ~low_bits, row, 0, has_missed}, known);
        return values.template run_along<Pass>({i, n, row, 0, has_missed}, known);
    }

    template <int Pass, int Width> __device__ __forceinline__ auto fold_at(int e) const {
        auto values = load<Width>(e, whole_site(), any_site<Width>(e));
        return run<Pass>(values, e);
    }

    // Packs are folded as if `i == k` never held. The few where it might are folded again, last.
    template <int Pass>
    __device__ __forceinline__ auto fold_packs(const pass_fold<Op, Pass> &clauses, int end) const {
        const int first = member * width, step = team() * width;
        auto acc = clauses.identity();
        if (first >= end)
            return acc;
        u32 missed = 0, bit = 1;
        auto values = load<width>(first, whole_site(), any_site(first));
        OPGEN_NO_UNROLL
        for (int e = first; e < end; bit *= 2) {
            bool has_missed = false;
            const auto of_pack = run<Pass>(values, e, &has_missed);
            if ((e += step) < end)
                values = load<width>(e, whole_site(), any_site(e));
            missed |= has_missed ? bit : 0;
            acc = has_missed ? acc : clauses.combine(acc, of_pack);
        }
        OPGEN_NO_UNROLL
        for (; missed; missed &= missed - 1)
            acc = clauses.combine(acc, fold_at<Pass, width>(first + (__ffs(missed) - 1) * step));
        return acc;
    }

    template <int Pass>
    __device__ __forceinline__ auto own_part(const pass_fold<Op, Pass> &clauses) const {
        const int packed = count & -width;
        pass_state<Op, Pass> acc;
        if constexpr (is_extreme_of_halves<Op, Pass>)
            acc = {{extreme_of_halves<Op, Pass, width>(tile, member * width, packed, team() * width)}};
        else
            acc = fold_packs<Pass>(clauses, packed);
        OPGEN_NO_UNROLL
        for (int e = packed + member; width > 1 && e < count; e += team())
            acc = clauses.combine(acc, fold_at<Pass, 1>(e));
        return acc;
    }

    template <int Width, class Shared, class Global>
    __device__ __forceinline__ auto outputs_at(int e, const Shared &in_tile, const Global &in_global) const {
        auto values = load<Width>(e, in_tile, in_global);
        run<groups::last_pass>(values, e);
        return values;
    }

    template <int Width, class Shared, class Global>
    __device__ __forceinline__ void write_at(int e, const Shared &in_tile, const Global &in_global) const {
        store(outputs_at<Width>(e, in_tile, in_global), e, in_global);
    }

    template <class Values, class Global>
    __device__ __forceinline__ void store(const Values &values, int e, const Global &in_global) const {
        values.template store<elements>(in_global, global_at(in_global, e));
        values.add_to(moved(sums, e), false);
    }

    __device__ __forceinline__ void write_whole_packs(int e, int end) const {
        if (e >= end)
            return;
        auto next = load<width>(e, whole_site(), contiguous_site());
        OPGEN_NO_UNROLL
        while (e < end) {
            auto values = next;
            const int own = e;
            run<groups::last_pass>(values, own);
            if ((e += team() * width) < end)
                next = load<width>(e, whole_site(), contiguous_site());
            store(values, own, contiguous_site());
        }
    }

    // Nothing is folded here, so packs can start where the first output's do.
    __device__ __forceinline__ void write_elements() const {
        const int late = groups::has_sums ? 0 : -leading_misalignment<width>(at) & (width - 1);
        const int head = smaller(late, count), ends = head + ((count - head) & (width - 1));
        const int first = head + member * width, end = count - ends + head;
        if (work.has_whole_packs) {
            write_whole_packs(first, end);
        } else {
            OPGEN_NO_UNROLL
            for (int e = first; e < end; e += team() * width)
                write_at<width>(e, shifted_site{{}, head}, any_site(e));
        }
        OPGEN_NO_UNROLL
        for (int k = member; width > 1 && k < ends; k += team())
            write_at<1>(k < head ? k : count - ends + k, whole_site(), whole_site());
    }

    template <class... Total>
    __device__ __forceinline__ void leave(const group<Total...> &from, const group<Total...> &to) const {
        OPGEN_NO_UNROLL
        for (int e = item * team() + member; e < length; e += work.shape.teams.items * team())
            ((opgen::member<Total>(to).data[e] = over_items(moved(opgen::member<Total>(from), e))), ...);
    }

    template <int Index, class C>
    __device__ __forceinline__ bits_t<C> over_items(const inout<Index, C> &first) const {
        C acc = 0;
        for (int other = 0; other < work.shape.teams.items; other++)
            acc = builtin::add::combine(acc, decode<C>(first.data[other * work.shape.pitch]));
        return encode<C>(acc);
    }
};

template <class Op>
__global__ void __launch_bounds__(OPGEN_MOST_ROW_THREADS, 1)
    row_staged(const __grid_constant__ staged_rows<Op> work, const __grid_constant__ row_round round) {
    constexpr bool has_sums = row_groups<Op>::has_sums;
    const opgen_row_work &shape = work.shape;
    u32 slot = blockIdx.x;
    staged_piece<Op> piece(work, round, int(short_divisor{shape.splits}.take_from(slot)));
    meeting others(shape.meeting, piece.item, shape.meeting.blocks > 1 ? piece.place() : piece.part);
    await_stream();
    others.open();
    if constexpr (has_sums)
        piece.clear_sums();
    u32 group = slot;
    do {
        piece.stage(group);
        if (group == slot)
            others.await_opening();
        if (piece.fold(others))
            piece.write_outputs();
        if constexpr (has_sums)
            __syncwarp();
    } while (has_sums && (group += u32(shape.slots)) < u32(shape.teams.groups));
    if constexpr (has_sums)
        if (!round.states)
            piece.leave_sums(slot);
}

} // namespace opgen::gpu
