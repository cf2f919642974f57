// REDUCE of any layout over any axes, from images in shared memory.
#pragma once

#include <opgen/gpu/grid/partials.cuh>
#include <opgen/gpu/team/lines.cuh>
#include <opgen/kernel/fold.hpp>

namespace opgen::gpu {

template <class Op> struct reduce_boxed : kernel_base<OPGEN_REDUCE_BOXED> {
    static constexpr int min_blocks = OPGEN_RESIDENT_BLOCKS;
    static constexpr int state_bytes = sizeof(words<typename Op::opgen_state>);

    boxed<typename fold<Op>::arrays, false> work;
    typename Op::opgen_constants constants;
    opgen_scratch scratch;

    __device__ __forceinline__ void run() const {
        await_stream();
        const seat own(work.teams, blockIdx.x);
        const fold<Op> clauses(constants);
        auto acc = clauses.identity();
        const bool is_alone = work.teams.team == 1 && work.per_fold == 1;
        const auto reduce_line = [&](const auto &elements, bool exists, bool ends_fold) {
            auto total = total_of_line(clauses, elements, work.has_packs);
            if (!is_alone) {
                if constexpr (Op::opgen_ordered) { // one box's parts come before the next one's
                    total = team_total(clauses, total, work.teams.team, own.spacing);
                    total = own.member == 0 ? total : clauses.identity();
                }
                if (work.per_fold > 1)
                    total = acc = clauses.combine(acc, total);
                if (!ends_fold || !finish_item(clauses, total, work.teams, own, scratch))
                    return;
            }
            if (exists && own.member == 0)
                clauses.store(total, elements.at);
        };
        for_each_line(work, clauses, own, reduce_line, [&](bundle<Op> lines, const auto &first) {
            lines.for_each_element(first, [&](auto &total, const auto &, const auto &element) {
                total = clauses.combine(total, clauses.load(element, 0));
            });
            OPGEN_UNROLL
            for (int k = 0; k < lines.count; k++)
                clauses.store(lines.acc[k], lines.at[k]);
        });
    }
};

} // namespace opgen::gpu
