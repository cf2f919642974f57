// SORT on the CPU: the loops that work out keys, and that store.
#pragma once

#include "maths.hpp"

#include "instructions.hpp"
#include "staged.hpp"

#include <opgen/kernel/sort.hpp>

namespace opgen::cpu {

template <class Op> struct sorting {
    using row_t = sort_row<Op>;
    using arguments = typename Op::opgen_arguments;

    static OPGEN_INLINE row_t row_of(const opgen_sorted_part &part) {
        const opgen_plan &plan = *part.plan;
        const row_t row(strides<arguments>::in(part.offsets).move(bound<arguments>(plan), 1),
                        strides<arguments>::in(plan.layout->folded.stride[0]), plan.n);
        return row.within(part.begin, part.end);
    }

    static OPGEN_INLINE void load(const opgen_sorted_part *part, i64 first, i64 count, void *to) {
        const row_t row = row_of(*part);
        auto *keys = static_cast<typename row_t::key *>(to);
        const auto load_all = [&](const row_t &own) OPGEN_ALWAYS {
            OPGEN_INDEPENDENT
            for (i64 k = 0; k < count; k++)
                keys[k] = own.key_at(first + k);
        };
        if (row.has_contiguous_inputs())
            load_all(row.known_contiguous());
        else
            load_all(row);
    }

    static OPGEN_INLINE void store(const opgen_sorted_part *part, const void *sorted, i64 count) {
        const row_t row = row_of(*part);
        for (i64 at = part->begin; row.is_backward && count < row.n && at < part->end; at++)
            row.drop(at);
        for (i64 k = 0; k < count; k++)
            row.store(static_cast<const typename row_t::ranked *>(sorted)[k], part->begin + k);
    }

    static i64 cut([[maybe_unused]] const opgen_plan *plan, [[maybe_unused]] i64 number) {
        if constexpr (is_ragged<Op>)
            return cuts_of<Op>{bound<typename Op::opgen_offsets>(*plan).whole, plan->n}[number];
        else
            return 0;
    }
};

template <class Op> opgen_status sort(const opgen_plan *plan) {
    const opgen_sorter sorter = {sort_row<Op>::keys::bytes, for_this_cpu<sorting<Op>::load>(),
                                 without_vectors<sorting<Op>::store>(), sorting<Op>::cut};
    return opgen_cpu_sort(plan, &sorter);
}

} // namespace opgen::cpu
