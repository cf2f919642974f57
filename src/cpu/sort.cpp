// The driver of a SORT. Each thread takes whole rows, or whole segments.
#include "threads.h"

#include <opgen/cpu/drivers.h>
#include <opgen/cpu/instructions.hpp>
#include <opgen/kernel/order.hpp>
#include <opgen/kernel/require.hpp>

#include <algorithm>

using namespace opgen;

namespace {

constexpr i64 batch = 1024;          // of keys, which stay in the L1 cache
constexpr int longest_counted = 128; // More ranks are sorted by their digits.
constexpr int lanes = 16;            // of keys that a vector loop takes
constexpr int gap = 512;   // ranks between two threads', or each would prefetch the other's lines
constexpr int marked = 32; // keys, in a run that has a bit for each

// Puts each rank after as many as precede it, which takes no branch.
template <class Key> OPGEN_INLINE void sort_by_counting(rank<Key, u32> *ranks, int count) {
    Key keys[longest_counted];
    u32 positions[longest_counted];
    for (int first = 0; first < count; first += lanes)
        for (int k = first; k < first + lanes; k++) {
            const auto own = ranks[smaller(k, count - 1)];
            keys[k] = own.key, positions[k] = own.at;
        }
    for (int first = 0; first < count; first += lanes) {
        u32 places[lanes] = {};
        for (int other = 0; other < count; other++) {
            OPGEN_NO_UNROLL
            for (int k = 0; k < lanes; k++)
                places[k] +=
                    (keys[other] < keys[first + k]) |
                    ((keys[other] == keys[first + k]) & (positions[other] < positions[first + k]));
        }
        for (int k = 0; k < smaller(lanes, count - first); k++)
            ranks[places[k]] = {positions[first + k], keys[first + k]};
    }
}

// Goes on to the first run with keys below the bound, and marks those. Of the last, it marks all.
template <class Key>
OPGEN_INLINE void mark_next(const Key *keys, i64 &first, i64 end, Key bound, u32 &marks) {
    for (; first + marked < end; first += marked) {
        u32 below = 0;
        OPGEN_NO_UNROLL
        for (int k = 0; k < marked; k++)
            below |= u32(keys[first + k] < bound) << k;
        if (below) {
            marks = below;
            return;
        }
    }
}

struct job {
    const opgen_plan &plan;
    const opgen_sorter &sorter;
    i64 stored, rows; // or stretches between the offsets
    i64 parts, room;  // the threads, and the ranks that each needs
    char *scratch;

    bool selects() const {
        return plan.op->has_first && stored <= plan.n / 8 && plan.n > longest_counted / 2;
    }

    // Clearing all of a part's offsets for each row would cost a short row a tenth of its time.
    void move_to(i64 row, opgen_sorted_part &own) const {
        const opgen_axes &kept = plan.layout->kept;
        if (plan.op->is_ragged) {
            own.begin = row > 0 ? sorter.cut(&plan, row - 1) : 0;
            own.end = row + 1 < rows ? sorter.cut(&plan, row) : plan.n;
            return;
        }
        for (int axis = 0; axis < kept.rank; axis++) {
            // A division is slow, and the last axis needs none.
            const i64 outer = axis + 1 < kept.rank ? row / kept.extent[axis] : 0;
            for (int arg = 0; arg < plan.op->arg_count; arg++)
                if (plan.op->extents[arg] == OPGEN_EXTENT_ELEMENT ||
                    plan.op->extents[arg] == OPGEN_EXTENT_SORTED)
                    own.offsets[arg] = (axis > 0 ? own.offsets[arg] : 0) +
                                       (row - outer * kept.extent[axis]) * kept.stride[axis][arg];
            row = outer;
        }
    }
};

template <class Key> struct row_sorter {
    using ranked = rank<Key, u32>;
    static constexpr auto in_order = [](const ranked &a, const ranked &b) { return a.precedes(b); };

    const job &whole;
    const opgen_sorted_part &part;
    ranked *ranks;

    void run() {
        const i64 n = part.end - part.begin, stored = smaller(whole.stored, n);
        const i64 count = whole.selects() ? load_first(stored) : load_all();
        if (count <= longest_counted)
            cpu::for_this_cpu<sort_by_counting<Key>>()(ranks, int(count));
        else if (whole.selects()) // which has lost the order of equal keys
            std::sort(ranks, ranks + count, in_order);
        else
            sort_by_digits(count);
        whole.sorter.store(&part, ranks, stored);
    }

  private:
    template <class Visit> void for_each_batch(const Visit &visit) const {
        Key keys[batch];
        for (i64 first = part.begin; first < part.end; first += batch) {
            const i64 count = smaller(part.end - first, batch);
            whole.sorter.load(&part, first, count, keys);
            visit(keys, u32(first), count);
        }
    }

    i64 load_all() const {
        ranked *next = ranks;
        for_each_batch([&](const Key *keys, u32 first, i64 count) {
            for (i64 k = 0; k < count; k++)
                *next++ = {u32(first + k), keys[k]};
        });
        return next - ranks;
    }

    // Whenever it has twice as many as it wants, it drops the later half. An equal key comes later.
    i64 load_first(i64 wanted) const {
        if (wanted == 0)
            return 0;
        const auto mark = cpu::for_this_cpu<mark_next<Key>>();
        i64 held = 0;
        bool has_bound = false;
        Key bound = 0;
        const auto shrink = [&] {
            std::nth_element(ranks, ranks + wanted - 1, ranks + held, in_order);
            held = wanted, bound = ranks[wanted - 1].key, has_bound = true;
        };
        for_each_batch([&](const Key *keys, u32 first, i64 count) {
            for (i64 k = 0; k < count; k += marked) {
                u32 marks = ~0U;
                if (has_bound)
                    mark(keys, k, count, bound, marks);
                marks &= ~0U >> (marked - smaller(count - k, i64(marked)));
                for (; marks; marks &= marks - 1) {
                    const i64 at = k + __builtin_ctz(marks);
                    ranks[held] = {u32(first + at), keys[at]};
                    held += !has_bound | (keys[at] < bound);
                }
                if (held + marked > whole.room)
                    shrink();
            }
        });
        if (held > wanted)
            shrink();
        return held;
    }

    // A digit that all keys share needs no pass.
    void sort_by_digits(i64 count) {
        ranked *spare = ranks + count;
        u32 starts[sizeof(Key)][256] = {};
        for (i64 k = 0; k < count; k++)
            for (size_t byte = 0; byte < sizeof(Key); byte++)
                starts[byte][u8(ranks[k].key >> 8 * byte)]++;
        for (size_t byte = 0; byte < sizeof(Key); byte++) {
            if (starts[byte][u8(ranks->key >> 8 * byte)] == count)
                continue;
            u32 sum = 0;
            for (u32 &start : starts[byte])
                sum += std::exchange(start, sum);
            for (i64 k = 0; k < count; k++)
                spare[starts[byte][u8(ranks[k].key >> 8 * byte)]++] = ranks[k];
            std::swap(ranks, spare);
        }
    }
};

// The segments share one array, in which each has the room of its own elements.
template <class Key> void sort_parts(Workspace /*space*/, const void *context, i64 begin, i64 end) {
    const job &whole = *static_cast<const job *>(context);
    auto *all = reinterpret_cast<rank<Key, u32> *>(whole.scratch);
    opgen_sorted_part part = {&whole.plan, 0, whole.plan.n, {}};
    for (i64 row = opgen_start_of_part(whole.rows, whole.parts, begin);
         row < opgen_start_of_part(whole.rows, whole.parts, end); row++) {
        whole.move_to(row, part);
        const i64 first = whole.plan.op->is_ragged ? 2 * part.begin : begin * (whole.room + gap);
        row_sorter<Key>{whole, part, all + first}.run();
    }
}

void sort_all(Workspace space, const void *context) {
    const job &whole = *static_cast<const job *>(context);
    opgen_spread(space, whole.parts, whole.plan.n * whole.plan.layout->kept.size / whole.parts,
                 whole.sorter.key_bytes > 4 ? sort_parts<u64> : sort_parts<u32>, context);
}

opgen_status with_ranks(const void *context, void *scratch) {
    job whole = *static_cast<const job *>(context);
    whole.scratch = static_cast<char *>(scratch);
    return opgen_guarded(&whole.plan, 0, sort_all, &whole);
}

} // namespace

opgen_status opgen_cpu_sort(const opgen_plan *plan, const opgen_sorter *sorter) {
    const opgen_op &op = *plan->op;
    const i64 cuts = op.is_ragged ? plan->operands[op.offsets].size : 0;
    for (i64 cut = 1; cut < cuts; cut++)
        if (sorter->cut(plan, cut - 1) > sorter->cut(plan, cut))
            return opgen_fail(OPGEN_ERROR_VALUE, "%s", op.requirements[offsets_are_sorted]);
    job whole = {*plan,
                 *sorter,
                 opgen_count_stored(&op, plan->operands, plan->n),
                 op.is_ragged ? cuts + 1 : plan->layout->kept.size,
                 0,
                 0,
                 nullptr};
    whole.parts = smaller(opgen_parts_for(plan->n * plan->layout->kept.size), whole.rows);
    whole.room = whole.selects() ? 2 * (whole.stored + marked) : 2 * plan->n;
    const size_t rank_bytes =
        sorter->key_bytes > 4 ? sizeof(rank<u64, u32>) : sizeof(rank<u32, u32>);
    return opgen_with_scratch(plan->queue, op.name,
                              (op.is_ragged ? 1 : whole.parts) * (whole.room + gap) * rank_bytes,
                              with_ranks, &whole);
}
